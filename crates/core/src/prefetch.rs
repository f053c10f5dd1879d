//! Asks for memory before it is needed. Loading and replaying both jump about in tables that are larger
//! than the caches.

/// The bytes that one prefetch brings.
pub const CACHE_LINE: usize = 64;

/// Starts bringing `value` into the nearest cache.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing that a program can see, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            std::ptr::from_ref(value).cast(),
        );
    }
}
