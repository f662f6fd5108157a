// The runner's traffic for a driver under test: a bus, a DMA and a memory, on standard input.
//
//   r OFFSET          prints the word
//   w OFFSET WORD     prints 0; a refusal ends the run
//   f LINES           sends the file `in` as a frame, and saves each output as `out0` and so on

#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#if HAS_MEMORY
#include "ram.h"
#else
struct Ram {
    Ram(Vcore&, Arguments&) {}
    void exchange(unsigned long long) {}
};
#endif

struct Port {
    void* tdata;
    size_t bytes;
    CData &tvalid, &tready, &tuser, &tlast;
};

#define PORT(p, bytes) \
    Port{&core.p##_tdata, bytes, core.p##_tvalid, core.p##_tready, core.p##_tuser, core.p##_tlast},

class Traffic {
public:
    Traffic(Vcore& core, Arguments& arguments)
        : core_(core), ram_(core, arguments), ins_{INPUT_PORTS(PORT)}, outs_{OUTPUT_PORTS(PORT)} {}

    bool finished() {
        char command;
        for (unsigned first, second; std::scanf(" %c %u", &command, &first) == 2;) {
            if (command == 'w' && std::scanf("%u", &second) == 1) write(first, second);
            if (command == 'f') send(first);
            std::printf("%u\n", command == 'r' ? read(first) : 0);
            std::fflush(stdout);
        }
        std::exit(0);
    }

    bool exchange(unsigned long long) { return false; }
    unsigned long long progress() const { return 0; }
    void close() {}

private:
    static constexpr int kQuiet = 2000;  // cycles, after which a frame has all come out

    void step() {
        ram_.exchange(++cycle_);
        tick(core_);
    }

    void until(const CData& flag) {
        for (int waited = 0; !flag; step())
            if (++waited > kQuiet) fail("the core does not answer");
    }

    unsigned read(unsigned offset) {
        core_.s_axil_araddr = offset, core_.s_axil_arvalid = core_.s_axil_rready = 1;
        until(core_.s_axil_arready), step();
        core_.s_axil_arvalid = 0;
        until(core_.s_axil_rvalid);
        const unsigned word = core_.s_axil_rdata;
        if (core_.s_axil_rresp) fail("the core refused a read");
        step();
        return word;
    }

    void write(unsigned offset, unsigned word) {
        core_.s_axil_awaddr = offset, core_.s_axil_wdata = word, core_.s_axil_wstrb = 0xF;
        core_.s_axil_awvalid = core_.s_axil_wvalid = core_.s_axil_bready = 1;
        until(core_.s_axil_awready), step();
        core_.s_axil_awvalid = 0;
        until(core_.s_axil_wready), step();
        core_.s_axil_wvalid = 0;
        until(core_.s_axil_bvalid);
        if (core_.s_axil_bresp) fail("the core refused a write");
        step();
    }

    void send(size_t lines) {
        std::ifstream file("in", std::ios::binary);
        const std::string data(std::istreambuf_iterator<char>(file), {});
        std::vector<std::ofstream> saved;
        for (size_t n = 0; n < outs_.size(); ++n) saved.emplace_back("out" + std::to_string(n));
        Port& in = ins_[0];
        for (size_t at = 0, quiet = 0; quiet < kQuiet; ++quiet, step()) {
            if ((in.tvalid = at < data.size())) {
                std::memcpy(in.tdata, &data[at], in.bytes);
                in.tuser = at == 0, in.tlast = (at + in.bytes) % (data.size() / lines) == 0;
                if (in.tready) at += in.bytes, quiet = 0;
            }
            for (size_t n = 0; n < outs_.size(); ++n) {
                outs_[n].tready = 1;
                if (outs_[n].tvalid) saved[n].write(static_cast<char*>(outs_[n].tdata), outs_[n].bytes);
            }
        }
    }

    Vcore& core_;
    Ram ram_;
    std::vector<Port> ins_, outs_;
    unsigned long long cycle_ = 0;
};
