// An exception that passes through frames with destructors.
namespace {

volatile int destroyed;

struct Guard {
    ~Guard() { destroyed = destroyed + 1; }
};

} // namespace

extern "C" [[gnu::noipa]] void descend(int depth) {
    const Guard guard;
    if (depth == 0) {
        throw 1;
    }
    if (depth > 0) {
        descend(depth - 1);
    }
}

extern "C" [[gnu::noipa]] int catcher() {
    try {
        descend(2);
    } catch (int thrown) {
        return thrown;
    }
    return 0;
}

int main() {
    int caught = 0;
    for (int round = 0; round < 5; ++round) {
        caught += catcher();
    }
    return caught + destroyed;
}
