//! The `groundswell` binary.

/// It hands freed memory to the next stage without asking the kernel again, and uses huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    groundswell_cli::main()
}
