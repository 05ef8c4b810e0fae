/*
 * The run-time half of setjmp and longjmp on wasm, under the names that LLVM calls. longjmp throws a
 * wasm exception, and each function that called setjmp catches it and asks whether the buffer is its own.
 */
struct Jump {
  void *invocation;
  unsigned label;
  struct {
    struct Jump *buffer;
    int value;
  } thrown;
};

__asm__(".globl __c_longjmp\n.tagtype __c_longjmp i32\n__c_longjmp:\n");

void __wasm_setjmp(struct Jump *buffer, unsigned label, void *invocation) {
  buffer->invocation = invocation;
  buffer->label = label;
}

unsigned __wasm_setjmp_test(struct Jump *buffer, void *invocation) {
  return buffer->invocation == invocation ? buffer->label : 0;
}

void __wasm_longjmp(struct Jump *buffer, int value) {
  buffer->thrown.buffer = buffer;
  buffer->thrown.value = value;
  /* 1 stands for the tag __c_longjmp. */
  __builtin_wasm_throw(1, &buffer->thrown);
}
