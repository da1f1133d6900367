{% macro as_double(expression) -%}
    cast({{ expression }} as {{ adapter.dispatch('double_type', 'classwatch')() }})
{%- endmacro %}

{% macro default__double_type() %}double precision{% endmacro %}

{% macro spark__double_type() %}double{% endmacro %}

{% macro as_text(expression) -%}
    cast({{ expression }} as {{ adapter.dispatch('text_type', 'classwatch')() }})
{%- endmacro %}

{% macro default__text_type() %}text{% endmacro %}

{% macro spark__text_type() %}string{% endmacro %}

{# Sort text by code point, so that ties break the same way on every engine. #}
{% macro by_code_point(text) -%}
    {{ text }}{{ adapter.dispatch('code_point_collation', 'classwatch')() }}
{%- endmacro %}

{% macro default__code_point_collation() %}{% endmacro %}

{% macro postgres__code_point_collation() %} collate "C"{% endmacro %}

{% macro without_zero_fraction(text) -%}
    regexp_replace({{ text }}, '^(-?[0-9]+)[.]0+$', '{{ adapter.dispatch('first_group', 'classwatch')() }}')
{%- endmacro %}

{% macro default__first_group() %}\1{% endmacro %}

{% macro spark__first_group() %}$1{% endmacro %}
