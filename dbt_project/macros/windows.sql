{# One number for a series over the days that end on a day, so that big joins compare one integer. #}
{% macro matrix_id(series_id, day_number, period_days) -%}
    ((cast({{ series_id }} as bigint) * 100000 + {{ day_number }}) * 100 + {{ period_days }})
{%- endmacro %}

{# A table of one column, with these SQL values. #}
{% macro one_each(column, values) -%}
    (select {{ column }} from (values ({{ values | join('), (') }})) as listed ({{ column }}))
{%- endmacro %}

{% macro numbers(count) -%}
    {{ one_each('number', range(count)) }}
{%- endmacro %}

{% macro both_sides() -%}
    {{ one_each('is_truth', ['true', 'false']) }}
{%- endmacro %}

{#
    Daily rows under the matrices whose windows hold them, still to be summed. Days go into weeks and
    weeks into 28 days, which reads each row 11 times where a direct join would read it 36 times.
#}
{% macro window_parts(daily, keys, sums) %}
    select blocks.matrix_id, parts.{{ (keys + sums) | join(', parts.') }}
    from (
        select {{ matrix_id('series_id', 'day_number', 1) }} as block_id, {{ (keys + sums) | join(', ') }}
        from {{ daily }} as days
        union all
        select weeks.block_id, days.{{ keys | join(', days.') }}, sum(days.{{ sums | join('), sum(days.') }})
        from {{ daily }} as days
        inner join (
            select distinct block_id, series_id, day_number
            from {{ ref('classwatch', 'kernel_matrix_days') }}
            where is_week
        ) as weeks on days.series_id = weeks.series_id and days.day_number = weeks.day_number
        group by weeks.block_id, days.{{ keys | join(', days.') }}
    ) as parts
    inner join (
        select distinct matrix_id, block_id from {{ ref('classwatch', 'kernel_matrix_days') }}
    ) as blocks on parts.block_id = blocks.block_id
{% endmacro %}
