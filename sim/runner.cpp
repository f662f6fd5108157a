// Streams files of beats through a Verilated core as fast as it takes them. runner.py drives it.
//
//   runner REPEATS PATIENCE BEATS_OF_EACH_OUTPUT... [OFFSET VALUE]...
//
// Each input port reads <prefix>.beats, REPEATS times over, and each output port writes its own.
// A beat is its tdata, low byte first, and one byte with tuser in bit 0 and tlast in bit 1.
// The run ends early if no beat moves for PATIENCE cycles. ports.h names the ports.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "Vcore.h"
#include "ports.h"

namespace {

// Verilator keeps a port of any width as little-endian words, so its bytes can be copied whole.
struct Port {
    std::string file;
    void* tdata;
    size_t bytes;
    CData &tvalid, &tready, &tuser, &tlast;
};

#define PORT(prefix, bytes)                                                              \
    Port{#prefix ".beats",     &core.prefix##_tdata, bytes, core.prefix##_tvalid,        \
         core.prefix##_tready, core.prefix##_tuser,  core.prefix##_tlast},

class Source {
public:
    Source(const Port& port, uint64_t repeats) : port_(port), repeats_(repeats) {
        std::ifstream file(port.file, std::ios::binary);
        beats_.assign(std::istreambuf_iterator<char>(file), {});
    }

    // Drives the port for the coming clock edge, and says whether a beat passes on it.
    bool offer() {
        port_.tvalid = repeats_ > 0;
        if (!port_.tvalid) return false;
        std::memcpy(port_.tdata, &beats_[next_], port_.bytes);
        const char marks = beats_[next_ + port_.bytes];
        port_.tuser = marks & 1;
        port_.tlast = marks >> 1 & 1;
        if (!port_.tready) return false;  // A core's tready is a register, so it is already settled.
        next_ = (next_ + port_.bytes + 1) % beats_.size();
        if (next_ == 0) --repeats_;
        return true;
    }

private:
    Port port_;
    uint64_t repeats_;
    std::vector<char> beats_;
    size_t next_ = 0;
};

class Sink {
public:
    Sink(const Port& port, uint64_t beats)
        : port_(port), beats_(beats), file_(port.file, std::ios::binary) {}

    // Takes the beat that passes on the coming clock edge, and says whether there is one.
    bool take() {
        port_.tready = 1;
        if (!port_.tvalid) return false;
        file_.write(static_cast<const char*>(port_.tdata), port_.bytes);
        file_.put(port_.tuser | port_.tlast << 1);
        ++received_;
        return true;
    }

    unsigned long long received() const { return received_; }
    uint64_t frames() const { return received_ / beats_; }
    bool flush() { return bool(file_.flush()); }

private:
    Port port_;
    uint64_t beats_, received_ = 0;
    std::ofstream file_;
};

[[noreturn]] void fail(const char* cause) {
    std::printf("error: %s\n", cause);
    std::exit(1);
}

void tick(Vcore& core) {
    core.aclk = 0;
    core.eval();
    core.aclk = 1;
    core.eval();
}

#if HAS_REGISTERS
void write_register(Vcore& core, uint32_t offset, uint32_t value, uint64_t patience) {
    core.s_axil_awaddr = offset;
    core.s_axil_wdata = value;
    core.s_axil_wstrb = 0xF;
    core.s_axil_awvalid = core.s_axil_wvalid = core.s_axil_bready = 1;
    for (uint64_t waited = 0; !core.s_axil_bvalid; ++waited) {
        if (waited > patience) fail("the register bus does not answer");
        const bool address_taken = core.s_axil_awready, data_taken = core.s_axil_wready;
        tick(core);
        if (address_taken) core.s_axil_awvalid = 0;
        if (data_taken) core.s_axil_wvalid = 0;
    }
    if (core.s_axil_bresp) fail("the core refused a register write");
    tick(core);
}
#endif

}  // namespace

int main(int argc, char** argv) {
    int used = 1;
    const auto argument = [&] { return std::strtoull(argv[used++], nullptr, 10); };
    const uint64_t repeats = argument(), patience = argument();

    // Memories start full of noise, so a circuit that relied on their contents would show it.
    VerilatedContext context;
    context.randReset(2);
    context.randSeed(1);
    Vcore core{&context};
#define CLEAR(name) std::memset(&core.name, 0, sizeof core.name);
    INPUT_PINS(CLEAR)

    std::vector<Source> sources;
    std::vector<Sink> sinks;
    for (const Port& port : {INPUT_PORTS(PORT)}) sources.emplace_back(port, repeats);
    for (const Port& port : {OUTPUT_PORTS(PORT)}) sinks.emplace_back(port, argument());

    for (int cycle = 0; cycle < 4; ++cycle) tick(core);
    core.aresetn = 1;
    tick(core);
#if HAS_REGISTERS
    while (used + 1 < argc) {
        const uint32_t offset = argument(), value = argument();
        write_register(core, offset, value, patience);
    }
#endif

    unsigned long long cycle = 0;
    for (uint64_t idle = 0, finished = 0; finished < sinks.size() && idle <= patience;) {
        const uint64_t frames = sinks[0].frames();
        bool moved = false;
        finished = 0;
        for (Source& source : sources) moved |= source.offer();
        for (Sink& sink : sinks) {
            moved |= sink.take();
            finished += sink.frames() >= repeats;
        }
        tick(core);
        ++cycle;
        idle = moved ? 0 : idle + 1;
        if (sinks[0].frames() > frames) std::printf("frame %llu\n", cycle);
        if (cycle % 65536 == 0) {
            std::printf("progress %llu\n", sinks[0].received());
            std::fflush(stdout);
        }
    }
    core.final();
    std::printf("cycles %llu\n", cycle);
    for (Sink& sink : sinks)
        if (!sink.flush()) fail("cannot write the output beats");
    return 0;
}
