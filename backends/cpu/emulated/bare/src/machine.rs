//! The least that Rust needs of a PC: a way in, a heap, a console and a way out.

use core::{
    alloc::{GlobalAlloc, Layout},
    arch::{asm, global_asm},
    fmt, ptr,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

global_asm!(include_str!("boot.s"), main = sym crate::main);
global_asm!(include_str!("memory.s"));

/// From the top of the stack in link.ld to the end of memory in bochsrc.
const HEAP_START: usize = 4 << 20;
const HEAP_END: usize = 64 << 20;

/// Never frees, since the whole suite fits.
struct Heap(AtomicUsize);

#[global_allocator]
static HEAP: Heap = Heap(AtomicUsize::new(HEAP_START));

// SAFETY: nothing else uses this memory, and one thread hands out each part once.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let start = self.0.load(Relaxed).next_multiple_of(layout.align());
        if start + layout.size() > HEAP_END {
            return ptr::null_mut();
        }
        self.0.store(start + layout.size(), Relaxed);
        ptr::with_exposed_provenance_mut(start)
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

/// The port whose bytes Bochs prints.
pub struct Console;

impl fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        send(0xe9, text);
        Ok(())
    }
}

/// Bochs exits when this port receives this word.
pub fn power_off() -> ! {
    loop {
        send(0x8900, "Shutdown");
    }
}

fn send(port: u16, text: &str) {
    for byte in text.bytes() {
        // SAFETY: this is ring 0, and neither port's device touches memory.
        unsafe { asm!("out dx, al", in("dx") port, in("al") byte, options(nomem, nostack)) };
    }
}
