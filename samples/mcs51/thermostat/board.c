#include "board.h"

#define HEATER P1_7
#define TICK_RELOAD (65536 - 10000)
#define CYCLES_PER_PWM_STEP 250
#define QUEUE_SIZE 64

static volatile __bit ticked;
static volatile __bit sending;
static volatile uint8_t heater_power;
static volatile char key;
static volatile __xdata char queue[QUEUE_SIZE];
static volatile uint8_t queue_in;
static volatile uint8_t queue_out;

void board_start(void) {
    TMOD = 0x22;
    TH0 = (uint8_t)-CYCLES_PER_PWM_STEP;
    /* 4800 baud, to within 0.2%. */
    TH1 = TL1 = (uint8_t)-13;
    PCON |= SMOD;
    SCON = 0x50;
    RCAP2H = TH2 = TICK_RELOAD >> 8;
    RCAP2L = TL2 = TICK_RELOAD & 0xFF;
    PT0 = 1;
    ET0 = ET2 = ES = 1;
    TR0 = TR1 = TR2 = 1;
    EA = 1;
}

/* Sigma-delta modulation: the heater is on whenever the sum carries. */
void pwm_interrupt(void) __interrupt(TF0_VECTOR) {
    static uint8_t sum;
    sum += heater_power;
    HEATER = sum < heater_power;
}

void tick_interrupt(void) __interrupt(TIMER2_VECTOR) {
    TF2 = 0;
    ticked = 1;
}

void uart_interrupt(void) __interrupt(SI0_VECTOR) {
    if (RI) {
        key = SBUF;
        RI = 0;
    }
    if (TI) {
        TI = 0;
        sending = queue_out != queue_in;
        if (sending) {
            SBUF = queue[queue_out++ % QUEUE_SIZE];
        }
    }
}

int putchar(int character) {
    while ((uint8_t)(queue_in - queue_out) == QUEUE_SIZE) {
    }
    queue[queue_in % QUEUE_SIZE] = character;
    ES = 0;
    ++queue_in;
    if (!sending) {
        sending = 1;
        TI = 1;
    }
    ES = 1;
    return character;
}

void wait_for_tick(void) {
    while (!ticked) {
        PCON |= IDL;
    }
    ticked = 0;
}

void set_heater(uint8_t power) { heater_power = power; }

char take_key(void) {
    char taken;
    __critical {
        taken = key;
        key = 0;
    }
    return taken;
}
