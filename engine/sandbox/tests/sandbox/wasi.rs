use tenon_sandbox::Fault;

use crate::support::{LIMITS, NOW, host, load, module, response, run_within, wasi};

/// Every function of preview 1 that returns an error number. `i` is an i32, and `I` an i64.
const PREVIEW_1: &str = "args_get:ii args_sizes_get:ii environ_get:ii environ_sizes_get:ii clock_res_get:ii
    clock_time_get:iIi fd_advise:iIIi fd_allocate:iII fd_close:i fd_datasync:i fd_fdstat_get:ii
    fd_fdstat_set_flags:ii fd_fdstat_set_rights:iII fd_filestat_get:ii fd_filestat_set_size:iI
    fd_filestat_set_times:iIIi fd_pread:iiiIi fd_prestat_get:ii fd_prestat_dir_name:iii fd_pwrite:iiiIi fd_read:iiii
    fd_readdir:iiiIi fd_renumber:ii fd_seek:iIii fd_sync:i fd_tell:ii fd_write:iiii path_create_directory:iii
    path_filestat_get:iiiii path_filestat_set_times:iiiiIIi path_link:iiiiiii path_open:iiiiiIIii
    path_readlink:iiiiii path_remove_directory:iii path_rename:iiiiii path_symlink:iiiii path_unlink_file:iii
    poll_oneoff:iiii proc_raise:i sched_yield: random_get:ii sock_accept:iii sock_recv:iiiiii sock_send:iiiii
    sock_shutdown:ii";

fn numbers(bytes: Vec<u8>) -> Vec<u64> {
    bytes.as_chunks().0.iter().map(|&number| u64::from_le_bytes(number)).collect()
}

#[test]
fn every_function_is_there_and_takes_any_arguments() {
    for (name, letters) in PREVIEW_1.split_whitespace().filter_map(|each| each.split_once(':')) {
        let types: Vec<_> = letters.chars().map(|letter| if letter == 'I' { "i64" } else { "i32" }).collect();
        let calls = [0, 1, 3, 65_535, -1].map(|value| {
            let arguments: String = types.iter().map(|kind| format!("({kind}.const {value})")).collect();
            format!("(drop (call ${name} {arguments}))")
        });
        let ended = response(&wasi(name, &types.join(" ")), &(calls.concat() + "(i64.const 0)"));
        assert!(
            matches!(ended, Ok(_) | Err(Fault::WildPointer(_) | Fault::FileAccess { .. })),
            "{name}: {ended:?}"
        );
    }
}

#[test]
fn there_is_one_argument_and_no_variable() {
    let imports =
        ["args_sizes_get", "environ_sizes_get", "args_get"].map(|name| wasi(name, "i32 i32")).concat();
    let run = "(memory.fill (i32.const 0) (i32.const 7) (i32.const 16))
        (drop (call $args_sizes_get (i32.const 0) (i32.const 4)))
        (drop (call $environ_sizes_get (i32.const 8) (i32.const 12)))
        (drop (call $args_get (i32.const 16) (i32.const 20))) (i64.const 29)";
    assert_eq!(response(&imports, run).unwrap(), b"\x01\0\0\0\x09\0\0\0\0\0\0\0\0\0\0\0\x14\0\0\0function\0");
}

#[test]
fn randomness_comes_from_the_host() {
    let run = "(drop (call $random_get (i32.const 0) (i32.const 16))) (i64.const 16)";
    let guest = load(module(&wasi("random_get", "i32 i32"), run)).unwrap();
    let mut hosts = [host(1), host(1), host(2)];
    let [first, same, other] = hosts.each_mut().map(|host| guest.run(b"", LIMITS, host).response.unwrap());
    assert!(first == same && first != other);
    assert!(hosts[0].used_randomness && !hosts[0].used_clock);
}

#[test]
fn sleep_moves_the_clocks_and_uses_up_the_time_limit() {
    let imports = wasi("clock_time_get", "i32 i64 i32") + &wasi("poll_oneoff", "i32 i32 i32 i32");
    let sleeping = |seconds: u64| {
        format!(
            "(drop (call $clock_time_get (i32.const 0) (i64.const 0) (i32.const 0)))
            (i64.store (i32.const 100) (i64.const 42))
            (i64.store (i32.const 124) (i64.const {seconds}_000_000_000))
            (drop (call $poll_oneoff (i32.const 100) (i32.const 24) (i32.const 1) (i32.const 16)))
            (drop (call $clock_time_get (i32.const 0) (i64.const 0) (i32.const 8))) (i64.const 40)"
        )
    };
    let (before, after, events, its_data, no_error) =
        (NOW * 1_000_000_000, (NOW + 20) * 1_000_000_000, 1, 42, 0);
    assert_eq!(
        numbers(response(&imports, &sleeping(20)).unwrap()),
        [before, after, events, its_data, no_error]
    );
    assert_eq!(response(&imports, &sleeping(3600)), Err(Fault::Timeout(LIMITS.time)));
}

#[test]
fn opening_a_file_ends_the_guest() {
    let items =
        wasi("path_open", "i32 i32 i32 i32 i32 i64 i64 i32 i32") + r#"(data (i32.const 0) "data/zones")"#;
    let run = "(drop (call $path_open (i32.const 3) (i32.const 0) (i32.const 0) (i32.const 10) (i32.const 0)
        (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 100))) (i64.const 0)";
    assert_eq!(response(&items, run), Err(Fault::FileAccess { action: "open", path: "/data/zones".into() }));
}

#[test]
fn printing_is_kept_within_a_bound_and_exit_is_a_fault() {
    let items = wasi("fd_write", "i32 i32 i32 i32")
        + r#"(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
            (global $count (mut i32) (i32.const 0))
            (data (i32.const 0) "\10\00\00\00\03\00\00\00\13\00\00\00\03\00\00\00hello\n")"#;
    let run = "(loop $again
            (drop (call $fd_write (i32.const 2) (i32.const 0) (i32.const 2) (i32.const 100)))
            (global.set $count (i32.add (global.get $count) (i32.const 1)))
            (br_if $again (i32.lt_u (global.get $count) (i32.const 3000))))
        (call $exit (i32.load (i32.const 100))) (i64.const 0)";
    let run = run_within(LIMITS, &items, run);
    assert_eq!(run.response, Err(Fault::Exit(6)));
    assert_eq!(run.output, ["hello"; 1024]);
}
