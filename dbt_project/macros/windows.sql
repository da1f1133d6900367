{# One number for a series over the days that end on a day, so that big joins compare one integer. #}
{% macro matrix_id(series_id, day_number, period_days) -%}
    ((cast({{ series_id }} as bigint) * 100000 + {{ day_number }}) * 100 + {{ period_days }})
{%- endmacro %}

{% macro numbers(count) -%}
    (select number from (values {% for n in range(count) %}({{ n }}){{ ', ' if not loop.last }}{% endfor %}) as numbers (number))
{%- endmacro %}

{#
    Sum daily rows into every matrix's window. Days go into weeks and weeks into 28 days, which
    reads each row 11 times where a direct join would read it 36 times.
#}
{% macro pool_windows(daily, keys, sums) %}
    select
        blocks.matrix_id,
        {% for key in keys %}parts.{{ key }}, {% endfor %}
        {% for name in sums %}sum(parts.{{ name }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    from (
        select
            {{ matrix_id('series_id', 'day_number', 1) }} as block_id,
            {{ (keys + sums) | join(', ') }}
        from {{ daily }} as days
        union all
        select
            weeks.block_id,
            {% for key in keys %}days.{{ key }}, {% endfor %}
            {% for name in sums %}sum(days.{{ name }}){{ ', ' if not loop.last }}{% endfor %}
        from {{ daily }} as days
        inner join (
            select distinct block_id, series_id, day_number
            from {{ ref('kernel_matrix_days') }}
            where is_week
        ) as weeks on days.series_id = weeks.series_id and days.day_number = weeks.day_number
        group by weeks.block_id{% for key in keys %}, days.{{ key }}{% endfor %}
    ) as parts
    inner join (
        select distinct matrix_id, block_id from {{ ref('kernel_matrix_days') }}
    ) as blocks on parts.block_id = blocks.block_id
    group by blocks.matrix_id{% for key in keys %}, parts.{{ key }}{% endfor %}
{% endmacro %}
