/* A "Blue Pill" with an 8 MHz crystal: an analog input on PA0, a sensor on I2C1, a terminal on USART1. */
#include "board.h"
#include "stm32f103.h"

static volatile uint16_t samples[2][BLOCK_SAMPLES];
static const volatile uint16_t* volatile full_block;
static volatile char key;

static void start_clocks(void) {
    RCC_CR |= BIT(16); /* HSEON */
    while (!(RCC_CR & BIT(17))) {
    }
    FLASH_ACR = BIT(4) | 2;                             /* prefetch, two wait states */
    RCC_CFGR = 7u << 18 | BIT(16) | 2u << 14 | 4u << 8; /* PLL = HSE x 9, ADC = 12 MHz, APB1 = 36 MHz */
    RCC_CR |= BIT(24);                                  /* PLLON */
    while (!(RCC_CR & BIT(25))) {
    }
    RCC_CFGR |= 2;
    while ((RCC_CFGR & 0xC) != 8) {
    }
    RCC_AHBENR |= BIT(0);                                      /* DMA1 */
    RCC_APB2ENR = BIT(14) | BIT(9) | BIT(4) | BIT(3) | BIT(2); /* USART1, ADC1, ports A to C */
    RCC_APB1ENR = BIT(21) | BIT(1);                            /* I2C1, TIM3 */
}

static void start_sampling(void) {
    DMA1_CPAR1 = (uint32_t)&ADC1_DR;
    DMA1_CMAR1 = (uint32_t)samples;
    DMA1_CNDTR1 = 2 * BLOCK_SAMPLES;
    DMA1_CCR1 = 0x5A7; /* halfwords, circular, an interrupt for each half */
    irq_enable(DMA1_CHANNEL1_IRQ, 0x40);

    ADC1_SMPR2 = 5; /* 55.5 cycles */
    ADC1_CR2 = BIT(0);
    ADC1_CR2 |= BIT(2); /* calibrate */
    while (ADC1_CR2 & BIT(2)) {
    }
    ADC1_CR2 |= BIT(20) | 4u << 17 | BIT(8); /* on TIM3's trigger output, with DMA */

    TIM3_PSC = 71;
    TIM3_ARR = 999;
    TIM3_EGR = 1;
    TIM3_CR2 = 2u << 4; /* each update is a trigger */
    TIM3_CR1 = 1;
}

void board_start(void) {
    start_clocks();
    GPIOA_CRL = 0x44444440; /* PA0 analog */
    GPIOA_CRH = 0x444444B4; /* PA9 TX */
    GPIOB_CRL = 0xFF444444; /* PB6 and PB7 I2C */
    GPIOC_CRH = 0x44244444; /* PC13 LED */

    USART1_BRR = 625; /* 115,200 baud */
    USART1_CR1 = BIT(13) | BIT(5) | BIT(3) | BIT(2);
    irq_enable(USART1_IRQ, 0x80);

    I2C1_CR2 = 36;
    I2C1_CCR = 180; /* 100 kHz */
    I2C1_CR1 = 1;

    start_sampling();
    IWDG_KR = 0xCCCC; /* 0.41 s */
}

void DMA1_Channel1_IRQHandler(void) {
    full_block = samples[DMA1_ISR & BIT(1) ? 1 : 0];
    DMA1_IFCR = 1;
}

void USART1_IRQHandler(void) { key = (char)USART1_DR; }

const volatile uint16_t* wait_for_block(void) {
    interrupts_off();
    while (!full_block) {
        wait_for_interrupt();
        interrupts_on();
        interrupts_off();
    }
    const volatile uint16_t* block = full_block;
    full_block = 0;
    interrupts_on();
    return block;
}

static void i2c_wait(uint32_t flag) {
    while (!(I2C1_SR1 & flag)) {
    }
}

static void i2c_address(uint8_t byte) {
    I2C1_CR1 |= BIT(8); /* START */
    i2c_wait(BIT(0));
    I2C1_DR = byte;
    i2c_wait(BIT(1));
    (void)I2C1_SR2;
}

uint8_t read_sensor(uint8_t address, uint8_t reg) {
    i2c_address((uint8_t)(address << 1));
    I2C1_DR = reg;
    i2c_wait(BIT(2)); /* BTF */
    i2c_address((uint8_t)(address << 1 | 1));
    I2C1_CR1 |= BIT(9); /* STOP */
    i2c_wait(BIT(6));   /* RXNE */
    return (uint8_t)I2C1_DR;
}

void print(const char* text) {
    for (; *text; ++text) {
        while (!(USART1_SR & BIT(7))) {
        }
        USART1_DR = (uint8_t)*text;
    }
}

char take_key(void) {
    interrupts_off();
    const char taken = key;
    key = 0;
    interrupts_on();
    return taken;
}

void toggle_led(void) { GPIOC_ODR ^= BIT(13); }

void serve_watchdog(void) { IWDG_KR = 0xAAAA; }
