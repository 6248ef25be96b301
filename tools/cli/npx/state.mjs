/** The values of a cell that both threads share. The first to change it decides how the program ends. */
export const RUNNING = 0;
export const FINISHING = 1;
export const INTERRUPTED = 2;
