-- Each category has the views whose latest version, at the moment of the view, had that category.

with recounted as (

    select
        versions.category,
        count(*) as views
    from {{ ref('stg_news__page_views') }} as page_views
    asof inner join {{ ref('snap_articles') }} as versions
        on page_views.article_id = versions.article_id and page_views.viewed_at >= versions.dbt_valid_from
    group by versions.category

)

select coalesce(recounted.category, mart.category) as category
from recounted
full join {{ ref('views_by_category') }} as mart on recounted.category is not distinct from mart.category
where recounted.views is distinct from mart.views
