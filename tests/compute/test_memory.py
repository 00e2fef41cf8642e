import pytest

from phylocore.compute.memory import available_memory, room_in_control_groups, slurm_limit

V1, V2 = "sys/fs/cgroup/memory", "sys/fs/cgroup"


@pytest.mark.parametrize(
    ("files", "room"),
    [
        pytest.param(
            {
                "proc/self/cgroup": "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7/step_0\n0::/\n",
                f"{V1}/slurm/job_7/step_0/memory.limit_in_bytes": "9223372036854771712\n",
                f"{V1}/slurm/job_7/step_0/memory.stat": "total_rss 100\n",
                f"{V1}/slurm/job_7/memory.limit_in_bytes": "4000\n",
                f"{V1}/slurm/job_7/memory.stat": "rss 0\ntotal_rss 300\ntotal_cache 3000\n",
            },
            3700,
            id="version 1, limited above our own group",
        ),
        pytest.param(
            {
                "proc/self/cgroup": "4:memory:/docker/abc\n",
                f"{V1}/memory.limit_in_bytes": "2000\n",
                f"{V1}/memory.stat": "total_rss 500\ntotal_shmem 100\n",
            },
            1400,
            id="version 1, in a container that hides the path",
        ),
        pytest.param(
            {
                "proc/self/cgroup": "0::/job_7/task_0\n",
                f"{V2}/job_7/task_0/memory.max": "max\n",
                f"{V2}/job_7/memory.max": "8000\n",
                f"{V2}/job_7/memory.stat": "anon 1000\nfile 6000\nshmem 0\n",
            },
            7000,
            id="version 2",
        ),
        pytest.param({}, None, id="no control groups"),
    ],
)
def test_the_tightest_group_sets_the_room_and_cached_files_do_not_count(tmp_path, files, room):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert min(room_in_control_groups(tmp_path), default=None) == room


def test_slurm_grants_megabytes_for_the_node_or_for_each_core(monkeypatch):
    assert slurm_limit({"SLURM_MEM_PER_NODE": "2000", "SLURM_CPUS_ON_NODE": "4"}) == 2000 * 2**20
    assert slurm_limit({"SLURM_MEM_PER_CPU": "500", "SLURM_CPUS_ON_NODE": "4"}) == 2000 * 2**20
    assert slurm_limit({"SLURM_MEM_PER_NODE": "0"}) == slurm_limit({}) == 0
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "1")
    assert available_memory() == 0
