-- Confidence in equal steps; length and time in equal steps of their logarithm.
WITH binned AS (
    SELECT 'confidence' AS measure, least(floor(confidence * $steps + 1e-9), $steps - 1) AS bin FROM measured
    UNION ALL SELECT 'characters', floor(log10(greatest(characters, 1)) * $steps_a_decade + 1e-9) FROM measured
    UNION ALL SELECT 'elapsed_ms', floor(log10(greatest(elapsed_ms, 1)) * $steps_a_decade + 1e-9) FROM pages WHERE parts > 0
)
SELECT measure, bin::INTEGER, count(*) FROM binned WHERE bin IS NOT NULL GROUP BY ALL
