// The runner's memory, on a core's AXI4 port.
//
//   FILE BURST_BYTES CYCLES_A_BURST EXTRA_BURSTS LEAST_BURSTS LATENCY_CYCLES
//
// FILE is the memory's content, or empty if only the time matters. An address past its end gets an
// error response. `Memory` in gen/model/cycles.py describes the timing.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <deque>

class Ram {
public:
    Ram(Vcore& core, Arguments& arguments) : core_(core) {
        if (const char* path = arguments.text(); *path) map(path);
        for (double* each : {&burst_, &cycles_a_burst_, &extra_, &least_, &latency_})
            *each = arguments.real();
    }

    // Drives the port for the clock edge that ends `cycle`, and says whether anything passes.
    bool exchange(unsigned long long cycle) {
        now_ = cycle;
        const bool moved = answer_write() | take_beat() | give_beat();
        const bool taking = free_at_ - now_ <= kLookAhead;
        core_.m_axi_arready = core_.m_axi_awready = taking;
        if (taking && core_.m_axi_arvalid)
            reads_.push_back(serve(core_.m_axi_araddr, core_.m_axi_arid, core_.m_axi_arlen));
        if (taking && core_.m_axi_awvalid)
            writes_.push_back(serve(core_.m_axi_awaddr, core_.m_axi_awid, core_.m_axi_awlen));
        return moved || now_ < free_at_ + latency_;
    }

    char* bytes() const { return bytes_; }
    unsigned long long read() const { return read_; }
    unsigned long long written() const { return written_; }

private:
    static constexpr size_t kBeat = sizeof Vcore::m_axi_rdata;
    static constexpr double kLookAhead = 16;  // cycles of work that may wait, so that none is idle
    static constexpr CData kSlverr = 2;

    struct Command {
        uint64_t address;
        unsigned id, beats;
        double due;
        bool refused;
    };

    void map(const char* path) {
        const int file = open(path, O_RDWR);
        size_ = lseek(file, 0, SEEK_END);
        void* mapped = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (mapped == MAP_FAILED) fail("cannot map the memory's file");
        bytes_ = static_cast<char*>(mapped);
    }

    Command serve(uint64_t address, unsigned id, unsigned length) {
        const size_t bytes = (length + 1) * kBeat;
        const double bursts = std::max(std::ceil(bytes / burst_) + extra_, least_);
        free_at_ = std::max(free_at_, now_) + bursts * cycles_a_burst_;
        return {address, id, length + 1, free_at_ + latency_, bytes_ && address + bytes > size_};
    }

    bool give_beat() {
        core_.m_axi_rvalid = !reads_.empty() && reads_.front().due <= now_;
        if (!core_.m_axi_rvalid) return false;
        Command& read = reads_.front();
        if (bytes_ && !read.refused) std::memcpy(&core_.m_axi_rdata, bytes_ + read.address, kBeat);
        core_.m_axi_rid = read.id;
        core_.m_axi_rresp = read.refused ? kSlverr : 0;
        core_.m_axi_rlast = read.beats == 1;
        if (!core_.m_axi_rready) return false;
        read.address += kBeat;
        read_ += kBeat;
        if (--read.beats == 0) reads_.pop_front();
        return true;
    }

    void store(char* place) const {
        const auto* data = reinterpret_cast<const char*>(&core_.m_axi_wdata);
        const auto* strobes = reinterpret_cast<const unsigned char*>(&core_.m_axi_wstrb);
        for (size_t byte = 0; byte < kBeat; ++byte)
            if (strobes[byte / 8] >> byte % 8 & 1) place[byte] = data[byte];
    }

    bool take_beat() {
        core_.m_axi_wready = !writes_.empty();
        if (!core_.m_axi_wready || !core_.m_axi_wvalid) return false;
        Command& write = writes_.front();
        if (bytes_ && !write.refused) store(bytes_ + write.address);
        write.address += kBeat;
        written_ += kBeat;
        if (--write.beats == 0) {
            write.due = std::max(write.due, now_ + latency_);
            answers_.push_back(write);
            writes_.pop_front();
        }
        return true;
    }

    bool answer_write() {
        core_.m_axi_bvalid = !answers_.empty() && answers_.front().due <= now_;
        if (!core_.m_axi_bvalid) return false;
        core_.m_axi_bid = answers_.front().id;
        core_.m_axi_bresp = answers_.front().refused ? kSlverr : 0;
        if (core_.m_axi_bready) answers_.pop_front();
        return core_.m_axi_bready;
    }

    Vcore& core_;
    char* bytes_ = nullptr;
    size_t size_ = 0;
    double burst_, cycles_a_burst_, extra_, least_, latency_, now_ = 0, free_at_ = 0;
    unsigned long long read_ = 0, written_ = 0;
    std::deque<Command> reads_, writes_, answers_;
};
