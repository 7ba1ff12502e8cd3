/* The ways in which 8051 code passes control, other than by a call and its return. The comments give machine cycles. */
#include <8051.h>

/* 1 + 2 */
void leaf(void) __naked { __asm__("nop \n ret"); }

/* 1 + 2 + 1 + 2 + 2, and then leaf returns for it. */
void call_by_return(void) __naked { __asm__("mov a,#_leaf \n push acc \n mov a,#(_leaf >> 8) \n push acc \n ret"); }

/* 2 + 2 + 1 + 2: it takes its return address for that of a table. */
void switch_helper(void) __naked { __asm__("pop dph \n pop dpl \n mov a,#1 \n jmp @a+dptr"); }

/* 2, then 2 + 2 with a call of leaf. */
void uses_switch(void) __naked { __asm__("lcall _switch_helper \n .db 0xA5 \n lcall _leaf \n ret"); }

/* 4 + 1 + 2 */
void owns_tail(void) __naked { __asm__("mul ab \n shared_tail: nop \n ret"); }

/* 2, and the last 3 of owns_tail. */
void borrows_tail(void) __naked { __asm__("ljmp shared_tail"); }

/* 2 for the entry, 2 for the vector's jump, and 2. */
void handler(void) __interrupt(TF0_VECTOR) __naked { __asm__("reti"); }

/* 1 + 1 + 1 + 2 */
void interrupted(void) __naked { __asm__("setb _TF0 \n nop \n nop \n ret"); }

volatile unsigned char count;

void on_one_line(void) { count += 3; }
void on_one_line_too(void) { count += 5; }

void finished(void) {
    for (;;) {
    }
}

void main(void) {
    ET0 = EA = 1;
    for (unsigned char round = 0; round < 100; ++round) {
        call_by_return();
        uses_switch();
        owns_tail();
        borrows_tail();
        interrupted();
    }
    finished();
}
