from faultbook import Faultbook


def test_eight_processes_write_to_one_new_store_at_once(victim, check_sessions, full):
    each = 100 if full else 5
    writers = [victim("sessions", f"writer{n}", each) for n in range(8)]
    said = [writer.communicate() for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 8, said
    acknowledged = [line for out, _ in said for line in out.split()[1:]]
    assert len(acknowledged) == 8 * each * 3
    check_sessions(acknowledged)


def test_a_backup_taken_under_load_restores_to_equal_digests(victim, cli, store, tmp_path, full):
    writers = [victim("sessions", f"writer{n}", 2_000) for n in range(2)]
    positions = []
    for n in range(20 if full else 2):
        for _ in range(5):
            assert all(writer.stdout.readline() for writer in writers)
        cli("log", "export", tmp_path / "backup.jsonl")
        restored = ["--store", tmp_path / f"restored{n}"]
        cli(*restored, "log", "import", tmp_path / "backup.jsonl")
        end = cli.json(*restored, "log", "verify")["streams"]["press"]
        with Faultbook(store) as book:
            assert book.history("press", end["position"]).digest == end["digest"]
        positions.append(end["position"])
    assert [writer.poll() for writer in writers] == [None, None]
    assert positions[0] < positions[-1]
