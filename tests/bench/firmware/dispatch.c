/* Indirect control flow: a bytecode machine on a switch table, and a state machine of function pointers. */
#include "bench.h"

enum { ROUNDS = 9000 };
enum { PUSH, DROP, DUPLICATE, SWAP, ADD, SUBTRACT, MULTIPLY, EXCLUSIVE_OR, SHIFT, LOAD, STORE, SKIP_IF_ODD, OPCODES };

static uint8_t program[2048];

OPAQUE static uint32_t interpret(const uint8_t* code, const uint8_t* end, uint32_t top) {
    uint32_t stack[16] = {0}, variables[8] = {0};
    unsigned depth = 0;
    while (code < end) {
        switch (*code++) {
        case PUSH: stack[++depth % 16] = top, top = top * 33 + *code; break;
        case DROP: top += stack[depth-- % 16] >> 3; break;
        case DUPLICATE: stack[++depth % 16] = top; break;
        case SWAP: {
            const uint32_t below = stack[depth % 16];
            stack[depth % 16] = top, top = below + 1;
            break;
        }
        case ADD: top += stack[depth-- % 16]; break;
        case SUBTRACT: top -= stack[depth-- % 16] / 2; break;
        case MULTIPLY: top *= stack[depth-- % 16] | 1; break;
        case EXCLUSIVE_OR: top ^= ~stack[depth-- % 16]; break;
        case SHIFT: top = fold(top, 7); break;
        case LOAD: top += variables[*code % 8]; break;
        case STORE: variables[*code % 8] = top; break;
        case SKIP_IF_ODD: code += top & 1; break;
        }
    }
    return top;
}

typedef struct Link Link;
typedef void State(Link* link, uint8_t event);
struct Link {
    State* state;
    uint32_t sent, retries;
};

static State idle, connecting, connected, sending, closing;

static void idle(Link* link, uint8_t event) { link->state = event < 9 ? connecting : idle; }
static void connecting(Link* link, uint8_t event) { link->state = event < 2 ? (++link->retries, idle) : connected; }
static void connected(Link* link, uint8_t event) { link->state = event == 0 ? closing : sending; }
static void sending(Link* link, uint8_t event) {
    link->sent = fold(link->sent, event);
    link->state = event > 9 ? connected : sending;
}
static void closing(Link* link, uint8_t event) { link->sent += event, link->state = idle; }

OPAQUE static void drive(Link* link, const uint8_t* event, const uint8_t* end) {
    while (event < end) {
        link->state(link, *event++);
    }
}

int main(void) {
    uint32_t checksum = 0, seed = 1;
    for (size_t at = 0; at < sizeof program; ++at) {
        program[at] = next_random(&seed) % OPCODES;
    }
    Link link = {.state = idle};
    for (int round = 0; round < ROUNDS; ++round) {
        checksum = fold(checksum, interpret(program, program + sizeof program - 2, checksum));
        drive(&link, program + round % 8, program + sizeof program);
    }
    return verdict(checksum ^ link.sent ^ link.retries, 0x7EC9D977);
}
