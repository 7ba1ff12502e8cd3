/* Uses the SoftDevice as Nordic's SDK does, then sleeps through three ticks of the RTC. Exits with 0 if all went well. */
#include "cortex_m.h"

#define SOFTDEVICE_CALL(name, number) \
    __attribute__((naked, noipa)) static int name(void) { __asm volatile("svc " #number "\n bx lr"); }

SOFTDEVICE_CALL(sd_softdevice_enable, 0x10)
SOFTDEVICE_CALL(sd_app_evt_wait, 0x41)
SOFTDEVICE_CALL(sd_ble_evt_get, 0x61)
SOFTDEVICE_CALL(sd_ble_gap_adv_start, 0x73)

enum { RTC1 = 0x40011000, RTC1_IRQ = 17, NOT_FOUND = 5 };

static volatile int ticks;

void IRQ17_Handler(void) {
    REGISTER(RTC1 + 0x100) = 0;
    ++ticks;
}

int main(void) {
    int errors = sd_softdevice_enable() | sd_ble_gap_adv_start();
    errors |= NVIC_IPR(5) != 6 << 5 << 16;
    REGISTER(RTC1 + 0x508) = 4095;
    REGISTER(RTC1 + 0x304) = 1;
    REGISTER(RTC1) = 1;
    irq_enable(RTC1_IRQ, 6 << 5);
    while (ticks < 3) {
        errors |= sd_app_evt_wait();
    }
    return errors | (sd_ble_evt_get() != NOT_FOUND);
}
