-- Each article of the source has exactly one row, and that has its newest updated_at.

with newest as (

    select
        article_id,
        max(updated_at) as updated_at
    from {{ source('news', 'articles') }}
    group by article_id

)

select newest.article_id
from newest
left join {{ ref('stg_news__articles') }} as staged
    on newest.article_id = staged.article_id and newest.updated_at = staged.updated_at
group by newest.article_id
having count(staged.article_id) != 1
