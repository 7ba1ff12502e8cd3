/* The few core registers and instructions that the samples use. */
#pragma once

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t*)(address))

#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define SYST_CVR REGISTER(0xE000E018)
#define NVIC_ISER(n) REGISTER(0xE000E100 + 4 * (n))
#define NVIC_ISPR(n) REGISTER(0xE000E200 + 4 * (n))
#define NVIC_IPR(n) REGISTER(0xE000E400 + 4 * (n))
#define SCB_ICSR REGISTER(0xE000ED04)
#define SCB_SHPR3 REGISTER(0xE000ED20)
#define SCB_CPACR REGISTER(0xE000ED88)

static inline void systick_start(uint32_t period_cycles) {
    SYST_RVR = period_cycles - 1;
    SYST_CVR = 0;
    SYST_CSR = 7; /* core clock, interrupt, enable */
}

/* Lower priorities pre-empt higher ones. Whole-word access, because ARMv6-M allows no other. */
static inline void irq_enable(unsigned irq, uint8_t priority) {
    const unsigned shift = 8 * (irq % 4);
    NVIC_IPR(irq / 4) = (NVIC_IPR(irq / 4) & ~(0xFFu << shift)) | (uint32_t)priority << shift;
    NVIC_ISER(irq / 32) = 1u << irq % 32;
}

static inline void irq_pend(unsigned irq) { NVIC_ISPR(irq / 32) = 1u << irq % 32; }
static inline void interrupts_off(void) { __asm volatile("cpsid i" ::: "memory"); }
static inline void interrupts_on(void) { __asm volatile("cpsie i" ::: "memory"); }
static inline void wait_for_interrupt(void) { __asm volatile("wfi" ::: "memory"); }
