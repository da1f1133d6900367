{{ replaces('changed_days') }}

-- Cells are kept once over all rows, and once for each segment column.
with unpivoted as (
    select
        counted.*,
        days.slot_name as segment_name,
        case days.slot
            when '*' then '*'
            {% for slot in log_columns('segment') %}
                when '{{ slot }}' then coalesce(counted.{{ slot }}, '')
            {% endfor %}
        end as segment_value
    from {{ ref('classwatch', 'int_counted_cells') }} as counted
    inner join {{ lookup('changed_days') }} as days on counted.model_name = days.model_name and counted.day = days.day
    where counted.status = 'counted' and (days.slot = '*' or days.slot like 'segment%')
)

select
    model_name,
    day,
    model_version,
    segment_name,
    segment_value,
    coalesce(true_label, '') as true_label,
    coalesce(predicted_label, '') as predicted_label,
    {{ pooled_cell_sums() }}
from unpivoted
group by model_name, day, model_version, segment_name, segment_value, true_label, predicted_label
