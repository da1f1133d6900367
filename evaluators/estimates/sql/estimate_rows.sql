-- With too few labels for its version, a slice has a row that says so, and no figures.
select
    model_version,
    segment_name,
    segment_value,
    case period_days {% for name, days in periods.items() %}when {{ days }} then '{{ name }}' {% endfor %}end as period,
    date '2000-01-01' + end_day as period_end,
    average,
    label,
    {% for name in ['precision', 'recall', 'f1', 'f1_lower', 'f1_upper'] %}
        if(is_backed, {{ name }}, null)::double as {{ name }},
    {% endfor %}
    {% for name in ['tp', 'fp', 'fn'] %}
        round({{ name }}::double, 4) as {{ name }},
    {% endfor %}
    if(blind_share > 0, 'history', 'sample') as basis,
    if(blind_share > 0, tested_days, null)::integer as tested_days,
    case
        when not is_backed then 'Its version has too few labels to learn from.'
        when margin is null then printf(
            'It has not been tested yet: that takes %d labelled days with others %d days before them.',
            {{ fewest_tests }},
            days_ahead
        )
        when blind_share > 0 and drift_margin > {{ poor_margin }}
            then printf('Its record is too poor: past errors call for a margin of %.2f.', margin)
    end as doubt
from (select *, unbacked_share <= {{ most_unbacked }} as is_backed from estimates)
where period_days > 0 and (is_backed or average is not null)
