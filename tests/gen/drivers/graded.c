/* Sends `image` through the kernel `graded`, and saves all that comes back as doubles. */
#include "graded_driver.h"
#include "piped.h"

enum { HEIGHT = 5, WIDTH = 7 };

int main(void) {
    static uint16_t image[HEIGHT][WIDTH];
    static uint8_t data[4096];
    static double found[4096];
    const int32_t curve[4] = {-16, 3, 0, 15}, beyond[4] = {1, 1, 1, 16};
    graded_device core = {piped_read, piped_write, NULL};
    double *next = found;

    CHECK(graded_probe(&core) == GRADED_OK);
    CHECK(!graded_set_width(&core, WIDTH) && !graded_set_height(&core, HEIGHT));
    CHECK(!graded_set_gain(&core, -1.26) && !graded_set_bias(&core, -7));
    CHECK(!graded_set_curve(&core, curve));
    CHECK(graded_set_gain(&core, 8) == GRADED_OUT_OF_RANGE);
    CHECK(graded_set_bias(&core, 0.5) == GRADED_OUT_OF_RANGE);
    CHECK(graded_set_curve(&core, beyond) == GRADED_OUT_OF_RANGE);
    CHECK(graded_get_gain(&core) == -1.25 && graded_get_curve(&core, 0) == -16);

    load("image", image, sizeof image);
    const size_t line = graded_in_image_bytes(WIDTH);
    for (size_t y = 0; y < HEIGHT; ++y)
        for (size_t x = 0; x < WIDTH; ++x)
            CHECK(!graded_pack_image(data + y * line, x, (graded_in_image){image[y][x]}));
    CHECK(graded_pack_image(data, 0, (graded_in_image){1024}) == GRADED_OUT_OF_RANGE);
    save("in", data, HEIGHT * line);
    printf("f %d\n", HEIGHT);
    answer();
    CHECK(graded_get_frames(&core) == 1 && !graded_get_status(&core));

    load("out0", data, sizeof data);
    for (size_t y = 0; y < HEIGHT; ++y)
        for (size_t x = 0; x < WIDTH; ++x) {
            const graded_out_image pixel = graded_unpack_image(data + y * graded_out_image_bytes(WIDTH), x);
            *next++ = pixel.long_, *next++ = pixel.low;
        }
    for (size_t cell = 0; cell < 4; ++cell) *next++ = graded_get_counts(&core, cell).value;
    *next++ = (double)graded_get_total(&core).value;
    const size_t items = load("out3", data, sizeof data) / graded_out_bright_bytes(1);
    for (size_t n = 0; n < items; ++n) *next++ = graded_unpack_bright(data, n).value;
    save("found", found, (size_t)(next - found) * sizeof *found);

    printf("f %d\n", 3 * HEIGHT); /* Lines of one beat are too short. */
    answer();
    CHECK(graded_get_status(&core) & GRADED_STATUS_SHORT_LINE);
    graded_clear_status(&core, GRADED_STATUS_SHORT_LINE);
    CHECK(!(graded_get_status(&core) & GRADED_STATUS_SHORT_LINE));
    return 0;
}
