{# What a confusion cell keeps of its rows. Every sum is additive, so windows can pool cells. #}
{% macro cell_sums() -%}
    count(*) as row_count,
    {{ 'sum(weight)' if holds('weights') else as_double('count(*)') }} as weight,
    {{ 'sum(weight * weight)' if holds('weights') else as_double('count(*)') }} as weight_squared,
    {{ 'sum(weight * loss)' if holds('loss') else as_double('null') }} as loss
{%- endmacro %}

{% macro pooled_cell_sums() -%}
    cast(sum(row_count) as bigint) as row_count,
    sum(weight) as weight,
    sum(weight_squared) as weight_squared,
    sum(loss) as loss
{%- endmacro %}

{% macro slice_key(relation) -%}
    {{ relation }}.model_name,
    {{ relation }}.model_version,
    {{ relation }}.segment_name,
    {{ relation }}.segment_value,
    {{ relation }}.period,
    {{ relation }}.period_end
{%- endmacro %}

{% macro same_series(left, right) -%}
    {{ left }}.model_name = {{ right }}.model_name
    and {{ left }}.model_version = {{ right }}.model_version
    and {{ left }}.segment_name = {{ right }}.segment_name
    and {{ left }}.segment_value = {{ right }}.segment_value
    and {{ left }}.period = {{ right }}.period
{%- endmacro %}

{# Joins a cell's label on one side to what it stands for. #}
{% macro spelled(cells, side, spellings) -%}
    {{ cells }}.model_name = {{ spellings }}.model_name
    and {{ cells }}.{{ side }}_label = {{ spellings }}.written
    and {{ cells }}.level = {{ spellings }}.level
{%- endmacro %}

{# The changed days' cells, once over all rows and once for each segment column. #}
{% macro by_segment(cells) -%}
    select
        {{ cells }}.*,
        days.slot_name as segment_name,
        case days.slot
            when '*' then '*'
            {% for slot in log_columns('segment') %}
                when '{{ slot }}' then coalesce({{ cells }}.{{ slot }}, '')
            {% endfor %}
        end as segment_value
    from {{ cells }}
    inner join {{ lookup('changed_days') }} as days
        on {{ cells }}.model_name = days.model_name and {{ cells }}.day = days.day
    where days.slot = '*' or days.slot like 'segment%'
{%- endmacro %}

{# Joins stored cells, as `raw`, to the changed days and to each series that they belong to. #}
{% macro in_their_series() -%}
    inner join {{ lookup('changed_days') }} as days
        on raw.model_name = days.model_name and raw.day = days.day and days.slot = '*'
    inner join {{ lookup('slices') }} as slices
        on
            raw.model_name = slices.model_name
            and raw.model_version = slices.model_version
            and raw.segment_name = slices.segment_name
            and raw.segment_value = slices.segment_value
{%- endmacro %}
