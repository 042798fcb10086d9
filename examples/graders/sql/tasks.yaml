# `visible` fails or gives no rows. `subtle` runs cleanly and gives other rows than `right`.
- asks: How many orders are paid?
  right: select count(*) from orders where status = 'paid'
  visible: select count(*) from orders where state = 'paid'
  subtle: select count(*) from orders where status != 'cancelled'
- asks: Which customers are in Lyon? Give their names.
  right: select name from customers where city = 'Lyon'
  visible: select name from customers where city = 'lyon'
  subtle: select name from customers where city != 'Lyon'
- asks: What is the name of the dearest product?
  right: select name from products order by price desc limit 1
  visible: select name from product order by price desc limit 1
  subtle: select name from products order by price limit 1
- asks: How many customers have placed an order?
  right: select count(distinct customer) from orders
  visible: select count(distinct customer_id) from orders
  subtle: select count(customer) from orders
- asks: What is the revenue of the paid orders?
  right: select sum(quantity * price) from orders join products p on p.id = product where status = 'paid'
  visible: select sum(quantity * price) from orders join products p on p.id = product where status = 'Paid'
  subtle: select sum(price) from orders join products p on p.id = product where status = 'paid'
- asks: Which products cost 80 or more? Give their names.
  right: select name from products where price >= 80
  visible: select name from products where cost >= 80
  subtle: select name from products where price > 80
- asks: Which customers have never ordered? Give their names.
  right: select name from customers where id not in (select customer from orders)
  visible: select name from customers c join orders o on o.customer = c.id where o.id is null
  subtle: select name from customers where id not in (select customer from orders where status = 'open')
- asks: How many lamps have been ordered in all?
  right: select sum(quantity) from orders join products p on p.id = product where name = 'lamp'
  visible: select sum(quantity) from orders where product = 'lamp'
  subtle: select count(*) from orders join products p on p.id = product where name = 'lamp'
- asks: How many customers does each city have? Give the city and the count.
  right: select city, count(*) from customers group by city
  visible: select city, count(*) from customers group by town
  subtle: select city, count(*) from customers
- asks: What is the mean quantity of an open order?
  right: select avg(quantity) from orders where status = 'open'
  visible: select avg(quantity) from orders where status = 'pending'
  subtle: select sum(quantity) / count(*) from orders where status = 'open'
- asks: Which products has the Hotel ordered? Give their names.
  right: select p.name from orders join products p on p.id = product join customers c on c.id = customer where c.name = 'Hotel'
  visible: select name from orders join products p on p.id = product join customers c on c.id = customer where c.name = 'Hotel'
  subtle: select p.name from orders o join products p on p.id = o.id join customers c on c.id = customer where c.name = 'Hotel'
- asks: What is the largest quantity in one paid order?
  right: select max(quantity) from orders where status = 'paid'
  visible: select max(amount) from orders where status = 'paid'
  subtle: select max(quantity) from orders
