// Resets a Verilated core, writes its registers, and clocks it. `sim.runner` drives it.
//
//   runner TIMEOUT ARGUMENTS_OF_THE_TRAFFIC... [OFFSET VALUE]...
//
// ports.h names the ports, and traffic.h serves them: it is streams.h, buffers.h or job.h.
// The run ends early if nothing moves for TIMEOUT cycles.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "Vcore.h"
#include "ports.h"

[[noreturn]] void fail(const char* cause) {
    std::printf("error: %s\n", cause);
    std::exit(1);
}

class Arguments {
public:
    explicit Arguments(char** words) : next_(words + 1) {}

    bool remain() const { return *next_; }
    const char* text() { return *next_++; }
    uint64_t integer() { return std::strtoull(text(), nullptr, 10); }
    double real() { return std::strtod(text(), nullptr); }

private:
    char** next_;
};

using Clock = std::chrono::steady_clock;
Clock::time_point began = Clock::now();

// The time spent on simulating, which leaves out that of each `Pause`.
long long nanoseconds() { return std::chrono::nanoseconds(Clock::now() - began).count(); }

struct Pause {
    const Clock::time_point since = Clock::now();
    ~Pause() { began += Clock::now() - since; }
};

void tick(Vcore& core) {
    core.aclk = 0;
    core.eval();
    core.aclk = 1;
    core.eval();
}

#if HAS_REGISTERS
void write_register(Vcore& core, uint32_t offset, uint32_t value, uint64_t timeout) {
    core.s_axil_awaddr = offset;
    core.s_axil_wdata = value;
    core.s_axil_wstrb = 0xF;
    core.s_axil_awvalid = core.s_axil_wvalid = core.s_axil_bready = 1;
    for (uint64_t waited = 0; !core.s_axil_bvalid; ++waited) {
        if (waited > timeout) fail("the register bus does not answer");
        const bool address_taken = core.s_axil_awready, data_taken = core.s_axil_wready;
        tick(core);
        if (address_taken) core.s_axil_awvalid = 0;
        if (data_taken) core.s_axil_wvalid = 0;
    }
    if (core.s_axil_bresp) fail("the core refused a register write");
    tick(core);
}

uint32_t read_register(Vcore& core, uint32_t offset) {
    core.s_axil_araddr = offset;
    core.s_axil_arvalid = core.s_axil_rready = 1;
    while (!core.s_axil_rvalid) {
        const bool taken = core.s_axil_arready;
        tick(core);
        if (taken) core.s_axil_arvalid = 0;
    }
    const uint32_t value = core.s_axil_rdata;
    tick(core);
    return value;
}
#endif

#include "traffic.h"

int main(int, char** argv) {
    Arguments arguments(argv);
    const uint64_t timeout = arguments.integer();

    // Memories start full of noise, so a circuit that relied on their contents would show it.
    VerilatedContext context;
    context.randReset(2);
    context.randSeed(1);
    Vcore core{&context};
#define CLEAR(name) std::memset(&core.name, 0, sizeof core.name);
    INPUT_PINS(CLEAR)
    Traffic traffic(core, arguments);

    for (int cycle = 0; cycle < 4; ++cycle) tick(core);
    core.aresetn = 1;
    tick(core);
#if HAS_REGISTERS
    while (arguments.remain()) {
        const uint32_t offset = arguments.integer(), value = arguments.integer();
        write_register(core, offset, value, timeout);
    }
#endif

    unsigned long long cycle = 0;
    for (uint64_t idle = 0; !traffic.finished() && idle <= timeout;) {
        idle = traffic.exchange(++cycle) ? 0 : idle + 1;
        tick(core);
        if (cycle % 65536 == 0) {
            std::printf("progress %llu\n", traffic.progress());
            std::fflush(stdout);
        }
    }
    core.final();
    std::printf("cycles %llu\n", cycle);
    traffic.close();
    std::printf("nanoseconds %lld\n", nanoseconds());
    return 0;
}
