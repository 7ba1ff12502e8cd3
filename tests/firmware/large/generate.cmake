# Writes part${part}.c with a thousand functions. Each part calls the one before it, and the last holds main.
set(functions)
set(calls)
foreach(index RANGE 999)
  string(APPEND functions "
static unsigned mix_${part}_${index}(unsigned value, unsigned rounds) {
    unsigned sum = ${index};
    for (unsigned round = 0; round < rounds; ++round) {
        sum += value ^ round;
    }
    return sum;
}
")
  string(APPEND calls "    value = mix_${part}_${index}(value, 2);\n")
endforeach()
if(part GREATER 0)
  math(EXPR before "${part} - 1")
  string(PREPEND functions "unsigned part${before}(unsigned);\n")
  string(APPEND calls "    value = part${before}(value);\n")
endif()
string(APPEND functions "\nunsigned part${part}(unsigned value) {\n${calls}    return value;\n}\n")
if(part EQUAL 19)
  string(APPEND functions "
unsigned part0(unsigned);
/* A benchmark sets it, for a thousand more calls each time. */
volatile unsigned repeats;

int main(void) {
    unsigned value = part${part}(1);
    for (unsigned repeat = 0; repeat < repeats; ++repeat) {
        part0(value);
    }
    return value == 0;
}
")
endif()
file(WRITE part${part}.c "${functions}")
