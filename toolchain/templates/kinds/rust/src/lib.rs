//! Runs on the switch for each IPv4 frame, and does what a router would: it counts down the time to live, and drops the
//! frames that have none left. The rule in system.yaml binds it, so senders know nothing of it.
#![no_std]

const ETHERNET_BYTES: usize = 14;
const IPV4_BYTES: usize = 20;
const TTL: usize = 8;
const CHECKSUM: usize = 10;

weir::handler! {
    fn hop(frame: &mut [u8]) {
        // Returning drops the frame.
        let Some(ip) = frame.get_mut(ETHERNET_BYTES..ETHERNET_BYTES + IPV4_BYTES) else { return };
        if ip[TTL] <= 1 {
            return weir::metric(c"expired", 1);
        }
        ip[TTL] -= 1;
        // The checksum moves by as much the other way (RFC 1624).
        let sum = u32::from(u16::from_be_bytes([ip[CHECKSUM], ip[CHECKSUM + 1]])) + 0x100;
        let checksum = (sum + u32::from(sum >= 0xffff)) as u16;
        ip[CHECKSUM..CHECKSUM + 2].copy_from_slice(&checksum.to_be_bytes());
        weir::forward(frame);
    }
}
