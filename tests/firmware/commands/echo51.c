/* An 8051 that waits in several ways, then echoes a line from its UART in capitals. */
#include <8051.h>

volatile unsigned int ticks;
volatile __xdata unsigned int count;
volatile __bit ready;
__xdata __at(0x1234) unsigned char mailbox;

void on_timer(void) __interrupt(1) { ++ticks, ready = 1; }

unsigned int get_ticks(void) { return ticks; }

void wait_by_getter(void) {
    const unsigned int start = get_ticks();
    while (get_ticks() - start < 8) {
    }
}

void wait_for_bit(void) {
    for (ready = 0; !ready;) {
    }
}

void wait_and_count(void) {
    for (const unsigned char start = ticks; (unsigned char)(ticks - start) < 8;) {
        ++count;
    }
}

void work_counted_delay(unsigned char left) {
    while (--left) {
    }
}

void work_global_counter(void) {
    for (count = 0; count < 300; ++count) {
    }
}

void work_wide_delay(unsigned long left) {
    while (left--) {
    }
}

void work_scan(const __code char* text) {
    while (*text) {
        ++text;
    }
}

void work_shift(unsigned long bits) {
    while (!(bits & 1)) {
        bits >>= 1;
    }
}

void finished(void) { ET0 = 0; }

void main(void) {
    TMOD = 0x20, TH1 = 0xFD, TR0 = TR1 = ET0 = EA = 1;
    wait_by_getter(), wait_for_bit(), wait_and_count();
    work_counted_delay(200), work_global_counter(), work_wide_delay(200), work_scan("some text to scan"), work_shift(1UL << 30);
    finished();
    SCON = 0x50;
    for (char letter = 0; letter != '\n';) {
        while (!RI) {
        }
        RI = 0, letter = SBUF, SBUF = letter >= 'a' ? letter - 32 : letter;
        while (!TI) {
        }
        TI = 0;
    }
    for (EA = 0;;) {
    }
}
