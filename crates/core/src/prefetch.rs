//! Asks for memory before it is needed. Loading and replaying both jump about in tables that are larger
//! than the caches.

/// The bytes that one prefetch brings.
pub const CACHE_LINE: usize = 64;

/// Starts bringing `value` into the nearest cache.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    prefetch_address(std::ptr::from_ref(value).cast());
}

/// The same for every cache line that `value` lies in.
#[inline(always)]
pub fn prefetch_whole<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for line in 0..size_of::<T>().div_ceil(CACHE_LINE) {
        prefetch_address(start.wrapping_add(line * CACHE_LINE));
    }
    prefetch_address(start.wrapping_add(size_of::<T>().saturating_sub(1)));
}

#[inline(always)]
#[allow(unsafe_code, unused_variables)]
fn prefetch_address(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch of any address changes nothing that a program can see, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
