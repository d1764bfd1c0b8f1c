@ The loop that times calls on a Cortex-M board, in ARMv6-M instructions that run at any address.
@ src/measure/probe/loop.hpp describes the runs and steps that it follows.
@ The host sets r7 to the cells, r4 to the first run and r5 to the output.
  .syntax unified
  .thumb

  .equ CELL_PROGRESS, 0
  .equ CELL_COUNTER, 4
  .equ CELL_LAP, 8
  .equ CELL_SP, 12
  .equ CELL_R0, 16
  .equ CELL_S0, 32

@ Leaves the counter's address in r5, and the loop's own state in registers that a callee preserves.
  .macro load_arguments
  mov r8, r4
  mov r9, r5
  mov r10, r6
  ldr r5, [r7, #CELL_COUNTER]
  ldr r0, [r7, #CELL_SP]
  mov sp, r0
#ifdef HARD_FLOAT
  add r0, r7, #CELL_S0
  vldm r0, {s0-s15}
#endif
  movs r0, #CELL_R0
  adds r0, r7
  ldm r0, {r0-r3}
  dsb
  .endm

@ The call meets a full fetch queue and no stall, and returns to a 16-bit instruction. All that is timed
@ lies in one flash line. The store turns emptied caches on only once that line has been fetched.
  .macro start_lap
  mov r4, r12
  ldr r6, [r7, #CELL_LAP]
  .balign 16
  .rept 8
  mov r8, r8
  .endr
  str r6, [r4]
  mov r8, r8
  ldr r4, [r5]
  mov r8, r8
  .endm

  .macro end_lap
  mov r8, r8
  ldr r6, [r5]
  b returned
  .endm

  .text
  .balign 16
  .global tickmark_loop
tickmark_loop:
  str r5, [r7, #CELL_PROGRESS]
  ldm r4!, {r6}
  cmp r6, #0
  bne next_step
tickmark_loop_marker:
  bkpt 0x03
  nop
  b .

next_step:
  ldm r6!, {r0, r1, r2}  @ From, to and bytes.
  cmp r2, #0
  beq command
  cmp r0, #0
  bne 1f
  mov r0, r4
  adds r4, r2
1:
  cmp r1, #0
  bne 2f
  mov r1, r5
  adds r5, r2
2:
  ldm r0!, {r3}
  stm r1!, {r3}
  subs r2, #4
  bne 2b
  b next_step

command:
  cmp r0, #0
  beq tickmark_loop
  mov r11, r0
  mov r12, r1
  load_arguments
  mov r6, r11
  cmp r6, #2
  blo time_call
  beq time_nothing
  blx r12

returned:
  subs r6, r4
  str r6, [r7, #CELL_LAP]
  str r0, [r7, #CELL_R0]
  str r1, [r7, #CELL_R0 + 4]
#ifdef HARD_FLOAT
  add r0, r7, #CELL_S0
  vstm r0, {s0-s7}  @ A struct of up to four doubles.
#endif
  mov r4, r8
  mov r5, r9
  mov r6, r10
  b next_step

time_nothing:
  start_lap
  end_lap

time_call:
  start_lap
tickmark_loop_call:
  bl .  @ The host aims it.
  end_lap
  .balign 16
tickmark_loop_end:
