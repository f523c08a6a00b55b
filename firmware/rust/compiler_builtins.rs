// Every Rust program links a crate of this name. Its functions come from libgcc and picolibc, so this one is empty.
#![feature(compiler_builtins)]
#![compiler_builtins]
#![no_builtins]
#![no_std]
