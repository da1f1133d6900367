{# What a confusion cell keeps of its rows. Every sum is additive, so windows can pool cells. #}
{% macro cell_sums() -%}
    count(*) as row_count,
    sum(weight) as weight,
    sum(weight * weight) as weight_squared,
    sum(weight * loss) as loss
{%- endmacro %}

{% macro pooled_cell_sums(cells) -%}
    cast(sum({{ cells }}.row_count) as bigint) as row_count,
    sum({{ cells }}.weight) as weight,
    sum({{ cells }}.weight_squared) as weight_squared,
    sum({{ cells }}.loss) as loss
{%- endmacro %}

{# The log's columns of one family (segment_1, segment_2, ...). The settings decide how many. #}
{% macro log_columns(family) %}
    {% set names = [] %}
    {% set log = source('logs', 'log_rows') %}
    {% for column in (adapter.get_columns_in_relation(log) if execute else []) %}
        {% if column.name.startswith(family ~ '_') %}{% do names.append(column.name) %}{% endif %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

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
