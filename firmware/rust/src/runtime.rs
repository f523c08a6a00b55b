//! The console, the heap and panics, on the C run-time.

use core::alloc::{GlobalAlloc, Layout};
use core::fmt::{self, Write};

extern "C" {
    fn weir_console_put(character: u8, is_error: bool);
    fn memalign(alignment: usize, bytes: usize) -> *mut u8;
    fn free(memory: *mut u8);
    fn abort() -> !;
}

struct Console {
    is_error: bool,
}

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| unsafe { weir_console_put(byte, self.is_error) });
        Ok(())
    }
}

pub fn print_line(is_error: bool, text: fmt::Arguments) {
    let _ = writeln!(Console { is_error }, "{text}");
}

#[macro_export]
macro_rules! println {
    ($($argument:tt)*) => { $crate::runtime::print_line(false, format_args!($($argument)*)) };
}

#[macro_export]
macro_rules! eprintln {
    ($($argument:tt)*) => { $crate::runtime::print_line(true, format_args!($($argument)*)) };
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    eprintln!("{info}");
    unsafe { abort() }
}

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        memalign(layout.align(), layout.size())
    }

    unsafe fn dealloc(&self, memory: *mut u8, _: Layout) {
        free(memory)
    }
}
