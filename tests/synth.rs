//! `synth` as part of a pipeline.

use std::process::Stdio;

use crate::common::{Ran, Sandbox};

#[test]
fn a_reader_that_closes_the_pipe_is_no_failure() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("synth --only users --out -");
    let mut synth = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(synth.stdout.take());
    let ran = Ran::from(synth.wait_with_output().unwrap());
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
}
