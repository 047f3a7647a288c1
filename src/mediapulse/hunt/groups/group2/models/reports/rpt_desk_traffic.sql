with categories as (

    select * from {{ ref('views_by_category') }}

)

select
    coalesce(category, 'uncategorised articles') as desk,
    sum(views) as views
from categories
group by desk
