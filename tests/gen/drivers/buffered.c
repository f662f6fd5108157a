/* Does one frame between buffers, and saves the image and the list that came of it. */
#include "buffered_driver.h"
#include "piped.h"

enum { HEIGHT = 5, WIDTH = 7, RESULT = 0x1008, LIST = 0x2000, STRIDE = 24 };

int main(void) {
    static uint8_t memory[0x4000];
    uint16_t image[HEIGHT][WIDTH];
    int16_t found[2 * HEIGHT * WIDTH];
    size_t count = 0;
    const size_t line = buffered_in_image_bytes(WIDTH);
    const buffered_device core = {piped_read, piped_write, NULL};
    CHECK(load("image", image, sizeof image) == sizeof image && !buffered_probe(&core));
    for (size_t y = 0; y < HEIGHT; ++y)
        for (size_t x = 0; x < WIDTH; ++x) {
            const buffered_in_image pixel = {image[y][x]};
            CHECK(!buffered_pack_image(memory + y * line, x, pixel));
        }
    FILE *file = fopen("memory", "r+b");
    CHECK(fwrite(memory, 1, sizeof memory, file) == sizeof memory && !fclose(file));

    CHECK(buffered_place_in_image(&core, 4, line) == BUFFERED_OUT_OF_RANGE);
    CHECK(buffered_place_in_image(&core, 0, 14) == BUFFERED_OUT_OF_RANGE);
    CHECK(buffered_place_in_image(&core, 1ull << 36, line) == BUFFERED_OUT_OF_RANGE);
    CHECK(!buffered_set_height(&core, HEIGHT) && !buffered_set_width(&core, WIDTH));
    CHECK(!buffered_place_in_image(&core, 0, line) && !buffered_place_out_bright(&core, LIST));
    CHECK(!buffered_place_out_image(&core, RESULT, STRIDE) && !buffered_start(&core));
    buffered_error error;
    while ((error = buffered_poll(&core)) == BUFFERED_BUSY) continue;
    CHECK(!error && load("memory", memory, sizeof memory) == sizeof memory);

    for (size_t y = 0; y < HEIGHT; ++y)
        for (size_t x = 0; x < WIDTH; ++x)
            found[count++] = (int16_t)buffered_unpack_image(memory + RESULT + y * STRIDE, x).value;
    for (size_t n = 0; n < buffered_get_out_bright_items(&core); ++n)
        found[count++] = (int16_t)buffered_unpack_bright(memory + LIST, n).value;
    save("found", found, count * sizeof *found);
    return 0;
}
