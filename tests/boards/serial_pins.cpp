// Joins a Verilated board's serial pins to standard input and output.
//
//   board CYCLES_A_BIT SPOIL_EVERY
//
// Unless SPOIL_EVERY is 0, one byte in so many is changed or lost, in each direction. Each one that
// was inside a packet is reported on standard error, as the name of its direction. Whatever the
// design displays goes there too. One with delays makes its own clocks, and a cycle is CYCLE_PS.

#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <string>

#include "Vboard.h"

#ifdef CYCLE_PS
constexpr bool kSleeps = false;  // It may have work of its own while the line is quiet.
#else
constexpr bool kSleeps = true;
#endif

class Noise {
public:
    Noise(const char* direction, long every) : direction_(direction), every_(every) {}

    // Whether the byte arrives at all.
    bool spoil(char& byte) {
        if (!every_ || ++passed_ % every_) return true;
        const long number = passed_ / every_;
        if (byte != '\xc0') std::fprintf(stderr, "%s\n", direction_);
        byte = number % 3 == 1 ? byte ^ 1 << number % 8 : '\xc0';
        return number % 3;
    }

private:
    const char* direction_;
    long every_, passed_ = 0;
};

void cycle(Vboard& board) {
#ifdef CYCLE_PS
    VerilatedContext& context = *board.contextp();
    const uint64_t end = context.time() + CYCLE_PS;
    for (board.eval(); board.nextTimeSlot() <= end; board.eval()) context.time(board.nextTimeSlot());
    context.time(end);
#else
    for (int level : {0, 1}) board.clock = level, board.eval();
#endif
}

int main(int, char** argv) {
    const int line = dup(1);
    dup2(2, 1);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const int divisor = std::atoi(argv[1]);
    Noise inward("in", std::atol(argv[2])), outward("out", std::atol(argv[2]));
    Vboard board;
    std::deque<bool> levels(100, true);
    std::string said;
    int heard = -1;  // cycles since a start bit began
    char byte = 0;
    for (long idle = 0;; ++idle) {
        if (said.size() > 64 || (idle > 20 && !said.empty()))
            said.erase(0, write(line, said.data(), said.size()));
        if (levels.empty()) {
            pollfd input{0, POLLIN, 0};
            if (idle % 16 == 0 && poll(&input, 1, idle > 1000 && kSleeps)) {
                char bytes[4096];
                const long count = read(0, bytes, sizeof bytes);
                for (long at = 0; at < count; ++at)
                    if (inward.spoil(bytes[at]))
                        for (int bit = 0; bit < 10; ++bit)
                            levels.push_back((0x200 | (bytes[at] & 0xff) << 1) >> bit & 1);
            }
            levels.push_back(true);
        }
        board.rx = levels.front();
        levels.pop_front();
        if (!board.rx || !board.tx) idle = 0;
        for (int count = 0; count < divisor; ++count) {
            cycle(board);
            if (heard < 0 && board.tx) continue;
            if (++heard % divisor != divisor / 2) continue;
            if (heard / divisor < 9) {
                byte = (byte & 0xff) >> 1 | board.tx << 7;
            } else {
                if (outward.spoil(byte)) said += byte;
                heard = -1;
            }
        }
    }
}
