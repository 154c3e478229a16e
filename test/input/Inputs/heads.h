#define FOR(i, n) for (int i = 0; i < (n); ++i)
#define TEST(name) int test_##name()
#define CLASS(name) struct name
