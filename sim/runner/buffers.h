// The runner's traffic for a core between frame buffers: a job for each scene.
//
//   ARGUMENTS_OF_THE_MEMORY... START STATUS INPUTS OUTPUTS
//   then for each input ADDRESS BYTES, and for each output ADDRESS BYTES ITEMS
//
// START, STATUS and ITEMS are the offsets of registers. An output with ITEMS is a list, which has
// BYTES for each item and for its marker. Standard input and output are as in streams.h, but a
// frame is the bytes of its buffer.

#include <vector>

#include "ram.h"

class Traffic {
public:
    Traffic(Vcore& core, Arguments& arguments) : core_(core), ram_(core, arguments) {
        start_ = arguments.integer(), status_ = arguments.integer();
        inputs_.resize(arguments.integer()), outputs_.resize(arguments.integer());
        for (Buffer& each : inputs_) each = {arguments.integer(), arguments.integer()};
        for (Buffer& each : outputs_)
            each = {arguments.integer(), arguments.integer(), arguments.integer()};
    }

    // The core's memory is idle between jobs, so the registers are served with the clock apart.
    bool exchange(unsigned long long cycle) {
        cycle_ = cycle;
        if (running_ && core_.status & 1) finish();
        if (!running_ && !ended_) begin();
        return ram_.exchange(cycle);
    }

    bool finished() const { return ended_; }
    unsigned long long progress() const { return ram_.written() / sizeof Vcore::m_axi_wdata; }

    void close() {
        if (running_) fail("the job never ended");
    }

private:
    static constexpr uint64_t kBusTimeout = 1 << 20;

    struct Buffer {
        uint64_t address, bytes, items;
    };

    void begin() {
        {
            const Pause waiting;
            for (const Buffer& each : inputs_)
                ended_ |= std::fread(ram_.bytes() + each.address, 1, each.bytes, stdin) < each.bytes;
        }
        if (ended_) return;
        std::puts("took");
        std::fflush(stdout);
        write_register(core_, start_, 1, kBusTimeout);
        running_ = true;
    }

    void finish() {
        if (core_.status != 1) fail("memory answered the job with an error");
        std::vector<size_t> sizes;
        for (const Buffer& each : outputs_)
            sizes.push_back(each.bytes * (each.items ? read_register(core_, each.items) + 1 : 1));
        write_register(core_, status_, 1, kBusTimeout);
        running_ = false;
        std::printf("frame %llu\nscene %llu %lld", cycle_, cycle_, nanoseconds());
        const Pause waiting;
        for (size_t size : sizes) std::printf(" %zu", size);
        std::puts("");
        for (size_t n = 0; n < sizes.size(); ++n)
            std::fwrite(ram_.bytes() + outputs_[n].address, 1, sizes[n], stdout);
        std::fflush(stdout);
    }

    Vcore& core_;
    Ram ram_;
    uint64_t start_, status_;
    std::vector<Buffer> inputs_, outputs_;
    unsigned long long cycle_ = 0;
    bool running_ = false, ended_ = false;
};
