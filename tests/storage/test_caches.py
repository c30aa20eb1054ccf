from workbench.storage.caches import Cache


def held(cache, *keys):
    return [key for key in keys if cache.get(key, str)]


def test_the_value_used_longest_ago_makes_room_and_the_latest_always_stays():
    cache = Cache(megabytes=10 / 2**20, size_of=len)
    cache.put("a", "xxxx")
    cache.put("b", "xxxx")
    cache.get("a", str)
    cache.put("c", "xxxx")
    assert held(cache, "a", "b", "c") == ["a", "c"]
    cache.put("d", "x" * 99)
    assert held(cache, "d", "a", "c") == ["d"]


def test_age_counts_from_the_last_use(monkeypatch):
    cache = Cache(megabytes=1, size_of=len)
    for now, key in enumerate("aba"):
        monkeypatch.setattr("time.monotonic", lambda now=now: now)
        cache.get(key, lambda: "x")
    assert cache.drop_unused(seconds=0.5) == 1
    assert held(cache, "a", "b") == ["a"]
