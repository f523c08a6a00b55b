//! Takes the place of the Rust template's handler, and uses each part of the crate.
#![no_std]
extern crate alloc;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;

static HELD: weir::Mutex<Vec<weir::Kept>> = weir::Mutex::new(Vec::new());
static BYTES: weir::Counter = weir::Counter::new();

weir::startup! {
    fn greet() {
        let sink = weir::node_named(c"sink0");
        let is_beside = (0..weir::ports()).any(|port| weir::neighbour(port) == sink);
        weir::println!("{} CPUs, {is_beside}, {:?}", weir::cpus(), weir::find_node(c"nobody"));
    }
}

// Keeps messages in capitals. The last one's timer then sends them in the order of their text.
weir::handler! {
    fn hold(message: &mut [u8]) {
        message.make_ascii_uppercase();
        BYTES.add(message.len() as u32);
        weir::scratchpad()[1].fetch_add(1, Relaxed);
        let kept = weir::keep(message).expect("there is room");
        HELD.lock().push(kept);
        flush::start(7, 200_000);
    }
}

weir::timer_handler! {
    fn flush(key: u32) {
        let mut held = HELD.lock();
        assert!(HELD.try_lock().is_none() && weir::now() > 200_000 && !flush::cancel(key));
        weir::println!("key {key}, {} bytes in {}", BYTES.read(), weir::scratchpad()[1].load(Relaxed));
        held.sort_by(|one, other| one[..].cmp(other));
        for kept in held.drain(..).filter(|kept| &kept[..] != b"-DROP") {
            let length = kept.len();
            kept.forward(1..length);
        }
    }
}

weir::handler! {
    fn commonest(_: &mut [u8]) {
        let mut counts = BTreeMap::<u8, u64>::new();
        weir::stream::for_each_buffer(|bytes| bytes.iter().for_each(|byte| *counts.entry(*byte).or_default() += 1));
        let (byte, count) = counts.into_iter().max_by_key(|entry| entry.1).unwrap();
        weir::println!("{byte} {:.4}", count as f64 / f64::from(weir::stream::length()));
    }
}

weir::handler! {
    fn overrun(message: &mut [u8]) {
        weir::forward(&[message[100]]); // overrun
    }
}
