/* newlib's qsort and bsearch, over numbers and over records with string keys. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 520 };

typedef struct {
    char name[12];
    uint32_t serial;
} Record;

static uint32_t numbers[3000];
static Record records[600];

static int by_value(const void* a, const void* b) {
    const uint32_t left = *(const uint32_t*)a, right = *(const uint32_t*)b;
    return (left > right) - (left < right);
}

static int by_name(const void* a, const void* b) { return strcmp(((const Record*)a)->name, ((const Record*)b)->name); }

int main(void) {
    uint32_t checksum = 0, seed = 1;
    for (int round = 0; round < ROUNDS; ++round) {
        for (size_t at = 0; at < COUNT(numbers); ++at) {
            numbers[at] = next_random(&seed);
        }
        for (size_t at = 0; at < COUNT(records); ++at) {
            for (int letter = 0; letter < 10; ++letter) {
                records[at].name[letter] = (char)('a' + (numbers[at] >> 3 * letter & 7));
            }
            records[at].serial = numbers[at];
        }
        qsort(numbers, COUNT(numbers), sizeof numbers[0], by_value);
        qsort(records, COUNT(records), sizeof records[0], by_name);
        for (const Record* record = records; record < records + COUNT(records); ++record) {
            const uint32_t* found = bsearch(&record->serial, numbers, COUNT(numbers), sizeof numbers[0], by_value);
            checksum = fold(checksum, (uint32_t)(found - numbers));
        }
    }
    return verdict(checksum, 0x7D7DF354);
}
