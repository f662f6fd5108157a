// The runner's traffic for a video core: scene after scene, as fast as the core takes them.
//
//   [ARGUMENTS_OF_ANY_MEMORY...] BEATS_A_FRAME_OF_EACH_INPUT... BEATS_A_FRAME_OF_EACH_OUTPUT...
//
// Standard input has the scenes: a frame for each input port. The clock stands still while one is
// awaited, so the core sees no gap. Standard output has these lines:
//
//   took                              a scene has been read
//   frame CYCLE                       the first output has ended a frame
//   scene CYCLE NANOSECONDS BYTES...  so many bytes follow, of each output's frame
//
// A beat is its tdata and any tkeep, low byte first, and one byte with tuser in bit 0 and tlast in bit 1.

#include <deque>
#include <vector>

#if HAS_MEMORY
#include "ram.h"
#else
struct Ram {
    Ram(Vcore&, Arguments&) {}
    bool exchange(unsigned long long) { return false; }
};
#endif

// Verilator keeps a port of any width as little-endian words, so its bytes can be copied whole.
struct Port {
    void* tdata;
    size_t data_bytes;
    void* tkeep;
    size_t keep_bytes;
    CData &tvalid, &tready, &tuser, &tlast;
    size_t bytes = data_bytes + keep_bytes;
};

#if HAS_TKEEP
#define TKEEP(prefix, bytes) &core.prefix##_tkeep, (bytes + 7) / 8
#else
#define TKEEP(prefix, bytes) &core.prefix##_tdata, 0
#endif

#if HAS_TUSER
#define TUSER(prefix) core.prefix##_tuser
#else
CData no_tuser = 0;  // The beats of such a port never set it.
#define TUSER(prefix) no_tuser
#endif

#define PORT(prefix, bytes)                                                       \
    Port{&core.prefix##_tdata, bytes, TKEEP(prefix, bytes), core.prefix##_tvalid, \
         core.prefix##_tready, TUSER(prefix), core.prefix##_tlast},

class Source {
public:
    Source(const Port& port, uint64_t beats) : port_(port), size_(beats * (port.bytes + 1)) {}

    bool empty() const { return frames_.empty(); }

    bool read() {
        std::vector<char> frame(size_);
        if (std::fread(frame.data(), 1, size_, stdin) < size_) return false;
        frames_.push_back(std::move(frame));
        return true;
    }

    // Drives the port for the coming clock edge, and says whether a beat passes on it.
    bool offer() {
        port_.tvalid = !empty();
        if (!port_.tvalid) return false;
        const char* beat = &frames_.front()[next_];
        std::memcpy(port_.tdata, beat, port_.data_bytes);
        std::memcpy(port_.tkeep, beat + port_.data_bytes, port_.keep_bytes);
        port_.tuser = beat[port_.bytes] & 1;
        port_.tlast = beat[port_.bytes] >> 1 & 1;
        if (!port_.tready) return false;  // A core's tready is a register, so it is already settled.
        if ((next_ += port_.bytes + 1) == size_) {
            frames_.pop_front();
            next_ = 0;
        }
        return true;
    }

private:
    Port port_;
    size_t size_, next_ = 0;
    std::deque<std::vector<char>> frames_;
};

class Sink {
public:
    // With no `beats`, each frame is a list, which ends in tlast.
    Sink(const Port& port, uint64_t beats) : port_(port), beats_(beats) {}

    // Takes the beat that passes on the coming clock edge, and says whether there is one.
    bool take() {
        port_.tready = 1;
        if (!port_.tvalid) return false;
        const char* data = static_cast<const char*>(port_.tdata);
        const char* keep = static_cast<const char*>(port_.tkeep);
        held_.insert(held_.end(), data, data + port_.data_bytes);
        held_.insert(held_.end(), keep, keep + port_.keep_bytes);
        held_.push_back(port_.tuser | port_.tlast << 1);
        ++received_;
        open_ += port_.bytes + 1;
        if (beats_ ? received_ % beats_ == 0 : port_.tlast) {
            frames_.push_back(open_);
            open_ = 0;
        }
        return true;
    }

    unsigned long long received() const { return received_; }
    bool ends_frame() const { return !open_; }
    bool has_frame() const { return !frames_.empty(); }

    // Any surplus counts against the last scene.
    size_t share(bool last) const { return last || !has_frame() ? held_.size() : frames_.front(); }

    void write(size_t bytes) {
        std::fwrite(held_.data(), 1, bytes, stdout);
        held_.erase(held_.begin(), held_.begin() + bytes);
        if (has_frame()) frames_.pop_front();
    }

private:
    Port port_;
    uint64_t beats_, received_ = 0;
    size_t open_ = 0;            // the bytes of the frame that is coming out,
    std::deque<size_t> frames_;  // and those of the whole ones before it
    std::vector<char> held_;
};

class Traffic {
public:
    Traffic(Vcore& core, Arguments& arguments) : ram_(core, arguments) {
        for (const Port& port : {INPUT_PORTS(PORT)}) sources_.emplace_back(port, arguments.integer());
        for (const Port& port : {OUTPUT_PORTS(PORT)}) sinks_.emplace_back(port, arguments.integer());
    }

    // Drives the ports for the clock edge that ends `cycle`, and says whether anything passes.
    bool exchange(unsigned long long cycle) {
        cycle_ = cycle;
        bool moved = ram_.exchange(cycle), whole = true;
        for (Source& source : sources_) {
            if (source.empty()) read();
            moved |= source.offer();
        }
        for (Sink& sink : sinks_) {
            if (sink.take()) {
                moved = true;
                if (&sink == &sinks_[0] && sink.ends_frame()) std::printf("frame %llu\n", cycle);
            }
            whole &= sink.has_frame();
        }
        if (whole) write();
        return moved;
    }

    bool finished() const { return ended_ && !owed_; }
    unsigned long long progress() const { return sinks_[0].received(); }

    // After a hang, what did come out of the next scene.
    void close() {
        if (!finished()) write();
    }

private:
    void read() {
        if (ended_) return;
        const Pause waiting;
        for (Source& source : sources_) ended_ |= !source.read();
        if (ended_) return;
        ++owed_;
        std::puts("took");
        std::fflush(stdout);
    }

    void write() {
        if (owed_ == 1) read();  // to learn whether this is the last
        const bool last = --owed_ == 0;
        std::printf("scene %llu %lld", cycle_, nanoseconds());
        const Pause waiting;
        for (const Sink& sink : sinks_) std::printf(" %zu", sink.share(last));
        std::puts("");
        for (Sink& sink : sinks_) sink.write(sink.share(last));
        std::fflush(stdout);
    }

    Ram ram_;
    std::vector<Source> sources_;
    std::vector<Sink> sinks_;
    unsigned long long cycle_ = 0, owed_ = 0;  // scenes that have been read, and not written
    bool ended_ = false;
};
