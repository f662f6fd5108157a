/* The far end of host.h, for a program whose standard input and output are the simulation's. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (fputs(#condition, stderr), exit(1)))

static uint32_t answer(void) {
    unsigned word;
    CHECK(fflush(stdout) == 0 && scanf("%u", &word) == 1);
    return word;
}

static uint32_t piped_read(void *context, uint32_t offset) {
    (void)context;
    printf("r %u\n", offset);
    return answer();
}

static void piped_write(void *context, uint32_t offset, uint32_t word) {
    (void)context;
    printf("w %u %u\n", offset, word);
    answer();
}

static void save(const char *name, const void *data, size_t bytes) {
    FILE *file = fopen(name, "wb");
    CHECK(fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

static size_t load(const char *name, void *data, size_t most) {
    FILE *file = fopen(name, "rb");
    const size_t bytes = fread(data, 1, most, file);
    fclose(file);
    return bytes;
}
