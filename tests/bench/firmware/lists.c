/* Pointer chasing and byte parsing: a heap of small blocks, a linked merge sort and a tokenizer. */
#include "bench.h"

#include <stdlib.h>

enum { ROUNDS = 11000 };

typedef struct Token {
    struct Token* next;
    uint32_t hash;
    uint8_t kind;
} Token;

static const char message[] = "{\"id\": 4711, \"name\": \"boiler room\", \"limits\": [12, 80, -5, 1013], \"armed\": true,"
                              " \"zones\": [{\"at\": 3, \"tag\": \"north\"}, {\"at\": 17, \"tag\": \"cellar\"}]}";

OPAQUE static Token* tokenize(const char* text, Token* list, uint32_t salt) {
    while (*text) {
        const char first = *text++;
        uint32_t hash = salt * (uint8_t)first;
        if (first == ' ') {
            continue;
        }
        if (first == '"') {
            while (*text++ != '"') {
                hash = fold(hash, (uint8_t)text[-1]);
            }
        } else if (first == '-' || (first >= '0' && first <= '9') || (first >= 'a' && first <= 'z')) {
            while ((*text >= '0' && *text <= '9') || (*text >= 'a' && *text <= 'z')) {
                hash = hash * 10 + (uint8_t)*text++;
            }
        }
        Token* token = malloc(sizeof *token);
        *token = (Token){list, hash, (uint8_t)first};
        list = token;
    }
    return list;
}

OPAQUE static Token* sorted(Token* list) {
    if (!list || !list->next) {
        return list;
    }
    Token* halves[2] = {NULL, NULL};
    for (int side = 0; list; side ^= 1) {
        Token* rest = list->next;
        list->next = halves[side], halves[side] = list, list = rest;
    }
    Token *a = sorted(halves[0]), *b = sorted(halves[1]), **tail = &list;
    while (a && b) {
        Token** least = a->hash <= b->hash ? &a : &b;
        *tail = *least, tail = &(*least)->next, *least = *tail;
    }
    *tail = a ? a : b;
    return list;
}

int main(void) {
    uint32_t checksum = 0, seed = 1;
    for (int round = 0; round < ROUNDS; ++round) {
        Token* list = NULL;
        for (int copy = 0; copy < 4; ++copy) {
            list = tokenize(message, list, next_random(&seed));
        }
        for (list = sorted(list); list;) {
            Token* rest = list->next;
            checksum = fold(checksum, list->hash + list->kind);
            free(list);
            list = rest;
        }
    }
    return verdict(checksum, 0xDFEBE42C);
}
