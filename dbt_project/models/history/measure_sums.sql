{{ replaces('changed_days') }}

with unpivoted as (
    select
        counted.*,
        days.slot_name as measure,
        case days.slot
            when '*' then {{ as_double('null') }}
            {% for slot in log_columns('measure') %}
                when '{{ slot }}' then counted.{{ slot }}
            {% endfor %}
        end as total
    from {{ ref('classwatch', 'int_counted_cells') }} as counted
    inner join {{ lookup('changed_days') }} as days on counted.model_name = days.model_name and counted.day = days.day
    where counted.status = 'counted' and days.slot like 'measure%'
)

select
    model_name,
    day,
    model_version,
    coalesce(true_label, '') as true_label,
    coalesce(predicted_label, '') as predicted_label,
    measure,
    cast(sum(row_count) as bigint) as row_count,
    sum(total) as total
from unpivoted
where total is not null
group by model_name, day, model_version, true_label, predicted_label, measure
