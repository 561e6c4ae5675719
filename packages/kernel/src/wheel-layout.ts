// The sizes of the event queue's wheel. The bundler writes constants in place only from a file that imports nothing.

export const BUCKET_BITS = 10;
export const BUCKET_MS = 1024;
export const BUCKETS = 16_384;

/** An event on the wheel is one number: its time within its bucket times this, plus its own number. */
export const TIME_PLACE = 4_294_967_296;
/** A bucket is a chain of blocks, each the size of a cache line: where the block before it ends, and seven events. */
export const BLOCK = 8;
export const NONE = 0;
/** So many events are sorted by insertion, which for a few is quicker than the built-in sort. */
export const FEW = 64;
/** Buckets are opened until so many events are in sight, as `preview` does better with more. */
export const ENOUGH = 24;
