-- Random draws for the generators. Each is a hash of a number and a salt, so it is the same in every run.
CREATE MACRO uniform(i, salt) AS ((hash(hash(i * 64 + salt)) >> 11)::DOUBLE / 9007199254740992);
CREATE MACRO skewed(i, salt, n) AS floor(pow(n + 1, uniform(i, salt)))::BIGINT;  -- Zipf-like, 1..n
CREATE MACRO pick(i, salt, n) AS 1 + floor(n * uniform(i, salt))::BIGINT;  -- Even, 1..n
