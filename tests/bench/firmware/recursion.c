/* A call every few instructions: direct, mutual and tree-shaped recursion. */
#include "bench.h"

enum { ROUNDS = 170, NODES = 2047 };

typedef struct Node {
    struct Node *left, *right;
    uint32_t key;
} Node;

static Node nodes[NODES];

OPAQUE static uint32_t fibonacci(uint32_t n) { return n < 2 ? n : fold(fibonacci(n - 1), fibonacci(n - 2)); }

OPAQUE static int takeuchi(int x, int y, int z) {
    return y < x ? takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y)) : z;
}

OPAQUE static uint32_t queens(uint32_t all, uint32_t columns, uint32_t rising, uint32_t falling) {
    uint32_t solutions = columns == all;
    for (uint32_t free = all & ~(columns | rising | falling); free; free &= free - 1) {
        const uint32_t square = free & -free;
        solutions += queens(all, columns | square, (rising | square) << 1, (falling | square) >> 1);
    }
    return solutions;
}

OPAQUE static Node* insert(Node* tree, Node* node) {
    if (!tree) {
        return node;
    }
    Node** side = node->key < tree->key ? &tree->left : &tree->right;
    *side = insert(*side, node);
    return tree;
}

OPAQUE static uint32_t visit_odd(const Node* tree);
OPAQUE static uint32_t visit_even(const Node* tree) {
    return tree ? fold(visit_odd(tree->left), tree->key) ^ visit_odd(tree->right) : 1;
}
OPAQUE static uint32_t visit_odd(const Node* tree) {
    return tree ? fold(visit_even(tree->right), tree->key) + visit_even(tree->left) : 2;
}

int main(void) {
    uint32_t checksum = 0, seed = 1;
    for (int round = 0; round < ROUNDS; ++round) {
        checksum = fold(checksum, fibonacci(24 + round % 2));
        checksum = fold(checksum, (uint32_t)takeuchi(18 + round % 2, 12, 6));
        checksum = fold(checksum, queens(0x3FF, 0, 0, 0));
        Node* tree = NULL;
        for (Node* node = nodes; node < nodes + NODES; ++node) {
            *node = (Node){.key = next_random(&seed)};
            tree = insert(tree, node);
        }
        for (int walk = 0; walk < 20; ++walk) {
            checksum = fold(checksum, visit_even(tree));
        }
    }
    return verdict(checksum, 0x84CE6AA4);
}
