/* Repeats each line that comes in on an STM32F103's USART1 in capitals, until one says "quit". */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define RCC_APB2ENR (*(volatile uint32_t*)0x40021018)
#define USART1_SR (*(volatile uint32_t*)0x40013800)
#define USART1_DR (*(volatile uint32_t*)0x40013804)
#define USART1_BRR (*(volatile uint32_t*)0x40013808)
#define USART1_CR1 (*(volatile uint32_t*)0x4001380C)
enum { USART1EN = 1 << 14, RXNE = 1 << 5, UE = 1 << 13, RE = 1 << 2, BAUD_9600 = 833 };

int _read(int file, char* bytes, int length) {
    (void)file, (void)length;
    while ((USART1_SR & RXNE) == 0) {
    }
    *bytes = (char)USART1_DR;
    return 1;
}

static inline char upper(char letter) { return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter; }

__attribute__((noipa)) static void shout(char* text) {
    for (; *text != '\0'; ++text) {
        *text = upper(*text);
    }
}

int main(void) {
    RCC_APB2ENR |= USART1EN;
    USART1_BRR = BAUD_9600;
    USART1_CR1 = UE | RE;
    char line[40] = "";
    while (strncmp(line, "QUIT", 4) != 0 && fgets(line, sizeof line, stdin) != NULL) {
        shout(line);
        fputs(line, stdout);
    }
    return 0;
}
