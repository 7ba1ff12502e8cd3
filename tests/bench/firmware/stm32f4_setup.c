/* Linked to a workload, this sets an STM32F4 up before main. Addresses and bits are those of RM0090. */
#include "cortex_m.h"

__attribute__((constructor)) static void set_up(void) {
#ifdef ART
    REGISTER(0x40023C00) = 0x705; /* FLASH_ACR: five wait states, prefetch and both caches */
#else
    REGISTER(0x40023830) |= 1;       /* RCC_AHB1ENR: GPIOA */
    REGISTER(0x40023840) |= 0x20001; /* RCC_APB1ENR: USART2 and TIM2 */
    REGISTER(0x40004408) = 139;      /* USART2_BRR: 115,200 baud at 16 MHz */
    REGISTER(0x4000440C) = 0x200C;   /* USART2_CR1: on, to send and receive */
    REGISTER(0x4000002C) = 15999;    /* TIM2_ARR: it wraps each millisecond */
    REGISTER(0x40000000) = 1;        /* TIM2_CR1: counting, without an interrupt */
#endif
}
