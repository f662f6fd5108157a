/* Does a job of the kernel `thinned` on the buffer `a`, and saves the result without its padding. */
#include <string.h>

#include "piped.h"
#include "thinned_driver.h"

enum { ROWS = 11, COLUMNS = 5, RESULT = 0x2000 };

static thinned_error finished(const thinned_device *core) {
    thinned_error state = thinned_start(core);
    CHECK(state == THINNED_OK && thinned_start(core) == THINNED_BUSY);
    for (int polls = 0; polls < 10000 && (state = thinned_poll(core)) == THINNED_BUSY;) ++polls;
    return state;
}

int main(void) {
    static int16_t a[ROWS][COLUMNS], found[ROWS][COLUMNS];
    static uint8_t memory[0x4000];
    thinned_device core = {piped_read, piped_write, NULL};

    CHECK(!thinned_probe(&core) && !thinned_set_i(&core, ROWS) && !thinned_set_j(&core, COLUMNS));
    CHECK(!thinned_place_a(&core, 0) && !thinned_place_result(&core, RESULT));
    CHECK(thinned_place_a(&core, 64) == THINNED_OUT_OF_RANGE);
    const thinned_layout in = thinned_layout_a(&core), out = thinned_layout_result(&core);
    CHECK(in.bytes <= RESULT && out.axes == 2 && out.strides[1] == sizeof **found);

    load("a", a, sizeof a);
    for (size_t row = 0; row < ROWS; ++row) memcpy(memory + row * in.strides[0], a[row], sizeof *a);
    FILE *file = fopen("memory", "r+b");
    CHECK(fwrite(memory, 1, sizeof memory, file) == sizeof memory && fclose(file) == 0);
    CHECK(finished(&core) == THINNED_OK);

    load("memory", memory, sizeof memory);
    for (size_t row = 0; row < out.sides[0]; ++row)
        memcpy(found[row], memory + RESULT + row * out.strides[0], sizeof *found);
    save("found", found, out.sides[0] * sizeof *found);

    CHECK(!thinned_place_result(&core, sizeof memory) && finished(&core) == THINNED_MEMORY_ERROR);
    return 0;
}
