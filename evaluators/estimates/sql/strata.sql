-- One row per series, day, predicted class and band of confidence. Any engine can run it.
{% set sums = ['weight', 'weight_squared', 'row_count'] %}

with scored as (
    {% if is_scored %}
        select
            series_id,
            day_number,
            case when is_predicted then class_id else {{ other_class }} end as predicted,
            is_true = is_predicted as is_hit,
            -- By its edge, so that a bin's hits, misses and unlabelled rows share one band.
            case when is_predicted then bin + 1e-7 else 1 - bin - 1e-7 end as confidence,
            {{ sums | join(', ') }}
        from score_cells
        where {{ wanted }} and kind <> 'top_k' and (is_predicted or {{ other_class }} >= 0)
    {% else %}
        select series_id, day_number, 0 as predicted, true as is_hit, weight as confidence, {{ sums | join(', ') }}
        from cells
        where false
    {% endif %}
),

-- Rows with no usable score are those that the score cells lack.
parts as (
    select
        series_id,
        day_number,
        predicted,
        -- A band is named by its middle. They are 0.05 wide, and halve from 0.95 on.
        case
            when confidence < 0 or confidence > 1 + 1e-6
                then sign(confidence) * exp((floor(8 * ln(1 + abs(confidence))) + 0.5) / 8)
            when confidence < 0.95 then (floor(confidence * 20) + 0.5) / 20
            else 1 - 0.05 * power(2, ceil(ln(greatest(1 - confidence, 1e-5) / 0.05) / ln(2)) - 0.5)
        end as band,
        is_hit,
        {{ sums | join(', ') }}
    from scored
    union all
    select series_id, day_number, predicted, {{ no_band }} as band, is_hit, -{{ sums | join(', -') }}
    from scored
    union all
    select
        series_id,
        day_number,
        coalesce(predicted_class, -1) as predicted,
        {{ no_band }} as band,
        case when is_labeled then coalesce(true_class = predicted_class, false) end as is_hit,
        {{ sums | join(', ') }}
    from cells
    where {{ wanted }}
)

select
    {% for name, test in {'labeled': 'is_hit is not null', 'hit': 'is_hit', 'unlabeled': 'is_hit is null'}.items() %}
        {% for sum, suffix in {'weight': '', 'weight_squared': '_squared', 'row_count': '_rows'}.items() %}
            {{ as_double('greatest(sum(case when ' ~ test ~ ' then ' ~ sum ~ ' else 0 end), 0)') }} as {{ name ~ suffix }},
        {% endfor %}
    {% endfor %}
    series_id,
    day_number,
    predicted,
    {{ as_double('round(band * 1e7)') }} / 1e7 as band
from parts
group by series_id, day_number, predicted, round(band * 1e7)
having sum(row_count) > 0
